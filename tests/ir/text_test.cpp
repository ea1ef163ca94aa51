#include "ir/text.h"

#include <gmock/gmock.h>

#include "ir/error.h"
#include "ir/verifier.h"

namespace landspout::ir {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Text, KeepsStringsPositionsAndSpecialFloats) {
  const std::string text = R"(func "a b"(%0: f32[align=16 alias=2 reduce] "x\22y", %1: bool) {
  store %0, 0, f32(2143289344)
  store %0, 1, -0f
  guard %1, 1e+300d, -5L [reason=cast symbol="E" text="line\0a; {}" at("C" "m" "C.java" 3) at("D" "<init>" "" -1)]
  return
}
)";
  const Module module = parse(text);
  verify(module);
  EXPECT_EQ(print(module), text);
  EXPECT_EQ(module.entry().parameters()[0]->name, "x\"y");
}

TEST(Text, NamesTheLineOfAnError) {
  EXPECT_THAT([] { parse("func f() {\n  %x = add %y, 1\n}"); },
              ThrowsMessage<ParseError>(HasSubstr("line 2: %y is not defined")));
  EXPECT_THAT([] { parse("func f() {\n  frobnicate\n}"); }, ThrowsMessage<ParseError>(HasSubstr("unknown operation")));
  EXPECT_THAT([] { parse("func f() {"); }, ThrowsMessage<ParseError>(HasSubstr("unexpected end")));
}

void expect_rejected(const std::string& body, const std::string& rule) {
  EXPECT_THAT([&] { verify(parse("func f(%a: i32[], %c: bool) {\n" + body + "\n}")); },
              ThrowsMessage<InternalError>(HasSubstr(rule)));
}

TEST(Verifier, RejectsBadScopesTypesAndTargets) {
  expect_rejected("if %c { %x = load %a, 0 }\nstore %a, 0, %x", "not visible");
  expect_rejected("store %a, 0, 1f", "do not fit");
  expect_rejected("%x = add 1, 2L", "do not fit");
  expect_rejected("block ^b { }\nbreak ^b", "do not fit");
  expect_rejected("%x: i32 = if %c { yield 1 }", "do not fit");
  expect_rejected("return\nbarrier", "follows a terminator");
}

TEST(Verifier, AcceptsWhatTheVmCompiles) {
  verify(parse(R"(func f(%object: ref) gives i32 {
    %state: state = frame_state %object, 1 [number=4]
    %exists = ne %object, ref(0)
    guard %exists, %state [reason=null]
    monitor_enter %object
    %fresh: ref = new ref(4096), %state
    heap_store %object, 16L, %fresh [element=ref number=3 ordered]
    %size: i32 = invoke ref(8192), %fresh, %state [number=12]
    monitor_exit %object
    return %size
  })"));
}

}  // namespace
}  // namespace landspout::ir
