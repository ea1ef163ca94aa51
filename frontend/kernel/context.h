// What one attempt at a sketch works with. The other files of this folder are functions over it.
#pragma once
#include <deque>
#include <unordered_set>
#include <variant>

#include "frontend/bytecode/walker.h"
#include "frontend/kernel/classes.h"
#include "frontend/kernel/paths.h"
#include "ir/error.h"

namespace landspout::frontend {

constexpr std::string_view kNativeArray = "uk/ac/manchester/tornado/api/types/arrays/TornadoNativeArray";
constexpr std::string_view kKernelContext = "uk/ac/manchester/tornado/api/KernelContext";
constexpr std::string_view kString = "java/lang/String";
constexpr std::string_view kThrowable = "java/lang/Throwable";

/// What an attempt has learnt too late. It only grows, and each time it does the sketch is begun again.
struct Lessons {
  enum class ArrayForm : uint8_t {
    Values,      ///< A virtual object, as long as its indexes are constants.
    Buffer,      ///< A private buffer.
    Selections,  ///< A virtual object whatever its indexes, because a loop carries it.
  };
  std::set<Field> written_fields;
  std::map<Site, ArrayForm> arrays;
  std::set<Site> exchanged_rows;                ///< Of arrays of arrays whose rows change places.
  std::set<const Class*> exact_classes;         ///< See copies.h.
  std::set<const Class*> cached_boxes;          ///< Whose `valueOf` has to give the host's own objects.
  std::set<const classfile::Method*> routines;  ///< Too recursive to inline.
  bool is_gathering = false;                    ///< There is an obstacle: go on past each, to find the others.
};

/// The meaning of an Opaque slot.
struct Referent {
  enum class Kind : uint8_t {
    Unknown,  ///< Came out of an obstacle.
    Host,     ///< The slot's value is the row, if the path has rows.
    Buffer,   ///< A private or local array, or an atomic number. The slot's value is its offset in the buffer.
    Class,    ///< The Class object of `type`.
  };
  Kind kind = Kind::Unknown;
  const Class* type = nullptr;
  int path = -1;
  bool is_clone = false;  ///< Of an array of references: it has the original's elements, and no known identity.

  ir::Value* buffer = nullptr;
  ir::Value* length = nullptr;
  /// Of a rectangular array of arrays: what its elements are, and how far apart.
  int inner = -1;
  ir::Value* stride = nullptr;  ///< Null if the rows change places: `buffer` then says where each starts.
  Site made_at = 0;
  std::optional<Site> demoted;  ///< Set if it is small enough to be a virtual object.
};

/// A string in the form of a Guard's message. A virtual String's tag names one, and its fields are the details.
struct Text {
  std::string pattern;
  std::string detail_types;  ///< Their descriptors.
  bool has_gaps = false;     ///< A part was left out, so it serves only as a message.
  bool is_literal = false;   ///< Only then are equal texts one object.
  auto operator<=>(const Text&) const = default;
};

/// Where and why an exception was made. A virtual Throwable's tag names one.
struct Origin {
  ir::PositionRef position;
  ir::Reason reason = ir::Reason::Throw;
};

/// A lambda expression or method reference. The tag of a virtual object of an interface type names one.
struct Lambda {
  Method maker;
  uint16_t call_site = 0;
};

/// What a stream does, apart from its values. The tag of a virtual stream names one; see streams/pipeline.h.
struct Pipeline {
  enum class Source : uint8_t { Range, Array, List };
  struct Stage {
    enum class Kind : uint8_t { Map, Filter, Convert };
    Kind kind;
    std::string function;  ///< The descriptor of its interface.
    char result;           ///< That of its elements.
    auto operator<=>(const Stage&) const = default;
  };
  Source source;
  std::vector<Stage> stages;
  auto operator<=>(const Pipeline&) const = default;
};

/// A recursive method, built as a Block outside the entry until the sketch is complete.
struct Routine {
  Method method;
  uint64_t signature = 0;
  std::string name;
  ir::Node* body = nullptr;
  bool returns = false;
  Shape outcome;  ///< Of the state in which it returns.
  std::vector<ir::Type> result_types;
};

/// Numbers things by a key, from 1, so that walking the same code again gives the same tags.
template <typename Key, typename Thing>
class Numbering {
 public:
  int add(const Key& key, Thing thing) {
    const auto [entry, is_new] = numbers_.emplace(key, static_cast<int>(things_.size()) + 1);
    if (is_new) things_.push_back(std::move(thing));
    return entry->second;
  }
  const Thing& operator[](int number) const { return things_.at(number - 1); }

 private:
  std::map<Key, int> numbers_;
  std::deque<Thing> things_;
};

struct Context {
  Context(Host& its_host, Classes& its_classes, Lessons& its_lessons, Sketch& its_sketch, Walker& its_walker)
      : host(its_host),
        classes(its_classes),
        lessons(its_lessons),
        sketch(its_sketch),
        walker(its_walker),
        builder(its_walker.builder),
        paths(its_host, its_sketch) {}

  Host& host;
  Classes& classes;
  Lessons& lessons;
  Sketch& sketch;
  Walker& walker;
  ir::Builder& builder;
  Paths paths;

  std::deque<Referent> referents = {{}};
  std::map<std::pair<int, const Class*>, int> referent_ids;  ///< By path, or -1 for a Class object.
  std::map<int, int> clone_ids;                              ///< By the original's.
  Numbering<Text, Text> texts;
  Numbering<std::pair<Site, ir::Reason>, Origin> origins;
  Numbering<Site, Lambda> lambdas;
  Numbering<Pipeline, Pipeline> pipelines;
  std::deque<Routine> routines;
  std::map<const classfile::Method*, int> recursive_copies;
  ir::Node* grid = nullptr;  ///< Outside the entry until the sketch is complete.
  /// What has been read from each `@Reduce` local, by its frame's call and its slot.
  std::map<std::pair<Site, int>, std::unordered_set<const ir::Value*>> reduced_locals;
  std::vector<ir::Node*> half_bits;  ///< See half_values.h.
  const Class* on_trial = nullptr;   ///< Set if the code is no task, but this class's initializer.

  std::vector<ir::Obstacle> obstacles;
  int throwing_depth = 0;  ///< Positive on a path that can only throw.
  bool must_restart = false;

  /// The class of that name, as the running method sees it.
  const Class& find(std::string_view name) { return classes.find(*walker.frame().method.owner, name); }
  const VirtualObject& object(const Slot& slot) const { return walker.state.object(slot); }
  /// Of an Opaque slot. For an Unknown one it gives up, without a further obstacle.
  const Referent& referent(const Slot& slot) const;
  bool is(const Slot& slot, Referent::Kind kind) const {
    return slot.is(Slot::Kind::Opaque) && referents[slot.id].kind == kind;
  }
  int add_referent(const Referent& made);
  /// The class of a reference that is neither null nor a Choice.
  const Class& class_of(const Slot& slot);
  Slot class_object(const Class& type);
  /// The object at `path`, in `row` if it has rows.
  Slot host_object(int path, ir::Value* row);
  Slot zero(std::string_view descriptor) const;
  /// A value or reference of which nothing is known, in place of what an obstacle would have given.
  Slot unknown(ir::Type type) const;
  /// A virtual object whose fields are zero.
  Slot new_object(const Class& type, int tag = 0);

  /// Throws ir::Unsupported. Inside a library it names the method that the user called.
  [[noreturn]] void refuse(std::string tag, const std::string& message, std::string fix) const;
};

/// `Filters.blur`, without the package.
std::string short_name(const Class& type, std::string_view member);

}  // namespace landspout::frontend
