// The flags of tenure::moving keep an address visible in every loop, so that it pins its array.
#include "support/offset_loops.hpp"

namespace tenure::test {
namespace {

using DisguisedAddress = offset_loops::Fixture;

TEST_P(DisguisedAddress, StillPinsItsArray) { expect_right_sum(); }

INSTANTIATE_TEST_SUITE_P(, DisguisedAddress, testing::ValuesIn(offset_loops::all), offset_loops::name_of);

}  // namespace
}  // namespace tenure::test
