#include "vm/bridge/jni_lists.h"

#include "vm/bridge/class_table.h"

namespace landspout::bridge {
namespace {

using frontend::ObjectRef;

constexpr const char* kRows = "uk/ac/manchester/tornado/api/internal/Rows";
constexpr const char* kUnsafe = "jdk/internal/misc/Unsafe";

#define OBJECT "Ljava/lang/Object;"
#define LIST "[Ljava/lang/Object;"

Local<> static_field(const char* owner, const char* name, const char* descriptor) {
  const Local<jclass> type(checked(jni()->FindClass(owner)));
  return Local(jni()->GetStaticObjectField(type.get(), checked(jni()->GetStaticFieldID(type.get(), name, descriptor))));
}

/// JNI reaches the JDK's internals without an export, and lends them to RawFields.
struct RawFields {
  static constexpr const char* kClass = "uk/ac/manchester/tornado/api/internal/RawFields";

  static ObjectRef lend_unsafe() {
    const Local unsafe = static_field(kUnsafe, "theUnsafe", "Ljdk/internal/misc/Unsafe;");
    const Local lookup =
        static_field("java/lang/invoke/MethodHandles$Lookup", "IMPL_LOOKUP", "Ljava/lang/invoke/MethodHandles$Lookup;");
    static std::array<int32_t, 512> scratch;
    StaticMethod(kClass, "start", "(Ljava/lang/invoke/MethodHandles$Lookup;" OBJECT "JI)V")
        .call(lookup.get(), unsafe.get(), reinterpret_cast<jlong>(scratch.data()), static_cast<jint>(scratch.size()));
    return keep(unsafe.get());
  }

  ObjectRef unsafe = lend_unsafe();
  jmethodID offset = method_of(kUnsafe, "objectFieldOffset", "(Ljava/lang/Class;Ljava/lang/String;)J");
  StaticMethod references{kClass, "references", "(" LIST "J)" LIST};
  StaticMethod refer_to{kClass, "referTo", "(" LIST "J" LIST ")Z"};
  StaticMethod gather{kClass, "gather", "(" LIST "JIIIJ)V"};
  StaticMethod scatter{kClass, "scatter", "(" LIST "JIIIJ)V"};
};

const RawFields& raw_fields() {
  static const auto* found = new RawFields;
  return *found;
}

template <class Item, class ObjectOf>
Local<jobjectArray> array_of(std::span<Item> items, ObjectOf object_of) {
  static jclass object_class = known_class("java/lang/Object");
  Local<jobjectArray> array(checked(jni()->NewObjectArray(static_cast<jsize>(items.size()), object_class, nullptr)));
  for (jsize i = 0; const auto& item : items) jni()->SetObjectArrayElement(array.get(), i++, object_of(item));
  return array;
}

}  // namespace

jlong JniLists::offset_of(const frontend::Field& field) {
  std::unique_lock lock(mutex_);
  if (const auto known = offsets_.find(field); known != offsets_.end()) return known->second;
  lock.unlock();
  const jlong offset = checked(jni()->CallLongMethod(raw(raw_fields().unsafe), raw_fields().offset,
                                                     java_class(*field.owner).get(), to_java(field.name).get()));
  lock.lock();
  return offsets_[field] = offset;
}

ObjectRef JniLists::join(std::span<const ObjectRef> arrays, const ObjectRef& keeper) {
  static const StaticMethod join(kRows, "join", "(" LIST ")" LIST);
  return keep_with(keeper, join.call_object(array_of(arrays, raw).get()).get());
}

ObjectRef JniLists::instances_in(const ObjectRef& list, const frontend::Class& type, const ObjectRef& keeper) {
  raw_fields();  // Their fields come next.
  static const StaticMethod instances(kRows, "instances", "(" LIST "Ljava/lang/Class;)" LIST);
  const Local result = instances.call_object(raw(list), java_class(type).get());
  return jni()->IsSameObject(result.get(), raw(list)) ? list : keep_with(keeper, result.get());
}

ObjectRef JniLists::references_in(const ObjectRef& holders, const frontend::Field& field, const ObjectRef& keeper) {
  return keep_with(keeper, raw_fields().references.call_object(raw(holders), offset_of(field)).get());
}

std::vector<int32_t> JniLists::first_of_each_class(const ObjectRef& list) {
  static const StaticMethod first(kRows, "firstOfEachClass", "(" LIST ")[I");
  return ints_of(first.call_object<jintArray>(raw(list)).get());
}

std::vector<int32_t> JniLists::class_indexes(const ObjectRef& list, std::span<const frontend::Class* const> classes) {
  static const StaticMethod indexes(kRows, "classIndexes", "(" LIST LIST ")[I");
  const auto mirror = [](const frontend::Class* type) { return type != nullptr ? java_class(*type).get() : nullptr; };
  return ints_of(indexes.call_object<jintArray>(raw(list), array_of(classes, mirror).get()).get());
}

ObjectRef JniLists::set_of(std::span<const ObjectRef> lists, const ObjectRef& keeper) {
  static const StaticMethod set_of(kRows, "setOf", "(" LIST ")" LIST);
  return keep_with(keeper, set_of.call_object(raw(lists.size() == 1 ? lists[0] : join(lists, nullptr))).get());
}

bool JniLists::contains(const ObjectRef& set, const ObjectRef& object) {
  static const StaticMethod contains(kRows, "contains", "(" LIST OBJECT ")Z");
  return contains.call_boolean(raw(set), hold(object).get());
}

bool JniLists::contains_any(const ObjectRef& set, const ObjectRef& list) {
  static const StaticMethod contains_any(kRows, "containsAny", "(" LIST LIST ")Z");
  return contains_any.call_boolean(raw(set), raw(list));
}

bool JniLists::are_same(const ObjectRef& array, const ObjectRef& list) {
  static const StaticMethod are_same(kRows, "areSame", "(" LIST LIST ")Z");
  return are_same.call_boolean(hold(array).get(), hold(list).get());
}

bool JniLists::refer_to(const ObjectRef& holders, const frontend::Field& field, const ObjectRef& list) {
  return raw_fields().refer_to.call_boolean(raw(holders), offset_of(field), raw(list));
}

void JniLists::gather(const ObjectRef& holders, const frontend::Field& field, int size, int32_t first,
                      std::span<std::byte> to) {
  raw_fields().gather.call(raw(holders), offset_of(field), size, first, static_cast<jint>(to.size() / size),
                           reinterpret_cast<jlong>(to.data()));
}

void JniLists::scatter(const ObjectRef& holders, const frontend::Field& field, int size, int32_t first,
                       std::span<const std::byte> from) {
  raw_fields().scatter.call(raw(holders), offset_of(field), size, first, static_cast<jint>(from.size() / size),
                            reinterpret_cast<jlong>(from.data()));
}

}  // namespace landspout::bridge
