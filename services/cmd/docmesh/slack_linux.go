package main

// Go's runtime looks at a process every 20 µs for a while after each call into C, which in a burst is all the time.
// Letting timers fire a quarter of a millisecond late spares most of those looks. A thread inherits
// its slack, so this has to run before the runtime starts any.

/*
#include <sys/prctl.h>

__attribute__((constructor)) static void loosen_timers(void) {
	const long nanoseconds = 250000;
	if (prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0) < nanoseconds) prctl(PR_SET_TIMERSLACK, nanoseconds, 0, 0, 0);
}
*/
import "C"
