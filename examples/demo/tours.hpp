// Each tour runs on a heap of its own, prints what happens, and returns whether that was as it should be.
#pragma once

bool tour_heap();
bool tour_references();
bool tour_addresses();
