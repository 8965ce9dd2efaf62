// An optimiser may disguise an address as it likes, since nothing depends on finding it.
#include "support/offset_loops.hpp"

namespace tenure::test {
namespace {

using OffsetLoop = offset_loops::Fixture;

TEST_P(OffsetLoop, NeedsNoCompilerFlag) { expect_right_sum(); }

INSTANTIATE_TEST_SUITE_P(, OffsetLoop, testing::ValuesIn(offset_loops::all), offset_loops::name_of);

}  // namespace
}  // namespace tenure::test
