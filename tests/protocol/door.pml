/* The protocol of src/threads/world.hpp, for the model checker Spin. Step names are the same as there.
 *
 * A collector runs collections for ever, beside THREADS threads that do all that a program may. The heap is
 * one object, two slots that can own it, and a weak pointer to it. Each thread's stores to the words of the
 * protocol wait in a buffer, as on x86-64, until a fence or the kernel drains it. Those words are between the
 * collector and one thread. So with two threads, whose states would be too many, stores take effect at once,
 * and the threads only pass the object around, read it weakly and sleep.
 *
 * It leaves out cards, which tests/threads/stepping_test.cpp covers, and the stance `absent`, which rests on
 * time. Each WITHOUT_... takes out one step, and check.sh requires that the check then fails. */

#define ALONE (THREADS == 1)
#define COLLECTOR THREADS
#define HALTING 0
#define DOOR(t) (1 + 2 * (t))
#define BUSY(t) (2 + 2 * (t))

mtype = { running, halted, waiting, parked, at_door, interrupted, blocked, in_handler };

bit memory[1 + 2 * THREADS];
chan buffer[THREADS + 1] = [3] of { byte, bit };

mtype state[THREADS] = running;
mtype published[THREADS] = parked;
mtype stance[THREADS] = running;

bit reg[THREADS];        /* the thread has the object's address, and no owner for it */
bit allocating[THREADS]; /* it has passed the test of an inline allocation */
bit asleep[THREADS];
bit in_hosts_handler[THREADS];
bit clock_moved[THREADS];
bit timer[THREADS];
bit in_our_handler[THREADS];
bit own_busy[THREADS];   /* `busy`, as the thread and its handler see it */

bit slot[2];
bit weak = 1;
bit freed;

#if ALONE
#define store(who, word, value) buffer[who] ! word, value
#else
#define store(who, word, value) memory[word] = value
#endif
#define fence(who) empty(buffer[who])
#define sees_open_door(t) (memory[DOOR(t)] || buffer[t] ?? [eval(DOOR(t)), 1])
#define collector_sees_open_door(t) (memory[DOOR(t)] && !buffer[COLLECTOR] ?? [eval(DOOR(t)), 0])

/* ---- A thread ---- */

inline set_busy(value) { atomic { store(me, BUSY(me), value); own_busy[me] = value } }

inline halt(how) {
  atomic { fence(me); published[me] = how; state[me] = halted }
}

inline run_again() {
  do
  :: if
     :: !memory[HALTING] ->
        state[me] = running;
#ifdef WITHOUT_SECOND_LOOK_ON_LEAVING
        break
#else
        if :: !memory[HALTING] -> break :: else fi
#endif
     :: else
     fi;
     state[me] = waiting;
     state[me] == running || !memory[HALTING];
     if :: state[me] == running -> break :: else fi
  od
}

/* The kernel fences, and the collector may see the thread asleep for any length of time. */
inline sleep() {
  atomic { fence(me); asleep[me] = 1 }
  atomic { asleep[me] = 0; clock_moved[me] = 1 }
}

inline begin_runtime_call() {
  set_busy(1);
  if
  :: !sees_open_door(me) ->
#if ALONE && !defined(WITHOUT_FENCE_T1)
     fence(me);
#endif
     if :: memory[HALTING] -> halt(at_door); run_again() :: else fi
  :: else
  fi;
  if :: ALONE -> sleep() /* on one of Tenure's locks */ :: skip fi;
  store(me, DOOR(me), 1)
}

inline give_owner() {
  if :: !sees_open_door(me) -> begin_runtime_call() :: else fi;
  atomic { slot[to] = 1; reg[me] = 0; to = 0; assert(!freed) }
  if :: own_busy[me] -> set_busy(0) :: else fi
}

proctype thread(byte me) provided (!in_our_handler[me] && !in_hosts_handler[me]) {
  bit to;
  do
  :: if
     :: /* As `items[--depth]`, which meets no door. */
        atomic { slot[0] + slot[1] > 0 -> to = slot[0]; reg[me] = 1; slot[1 - to] = 0 }
     :: me == 0 ->
        reg[me] = weak;
#ifndef WITHOUT_DOOR_AT_WEAK_READ
        if
        :: !sees_open_door(me) -> reg[me] = 0; begin_runtime_call(); reg[me] = weak; set_busy(0)
        :: else
        fi
#endif
     fi;
     if :: reg[me] -> give_owner() :: atomic { reg[me] = 0; to = 0 } fi
  :: atomic { ALONE && sees_open_door(me) -> allocating[me] = 1 }
     allocating[me] = 0
  :: ALONE -> set_busy(1); halt(parked); run_again(); set_busy(0)
  :: sleep()
  od
}

/* ---- The kernel and the processors ---- */

proctype machine(byte who) {
  byte word;
  bit value;
end:
  do
  :: d_step { buffer[who] ? word, value; memory[word] = value; word = 0; value = 0 }
  :: d_step {
       who != COLLECTOR && timer[who] && empty(buffer[who]) && !asleep[who] && !own_busy[who] &&
         state[who] == running && memory[HALTING] && !in_hosts_handler[who] ->
       in_our_handler[who] = 1; published[who] = interrupted; state[who] = waiting
     }
  :: d_step {
       who != COLLECTOR && in_our_handler[who] && (state[who] == running || !memory[HALTING]) ->
       in_our_handler[who] = 0; state[who] = running; clock_moved[who] = 1
     }
  :: d_step { /* a handler of the host's comes at any instruction, and sleeps */
       ALONE && who == 0 && empty(buffer[who]) && !asleep[who] && !in_our_handler[who] ->
       in_hosts_handler[who] = 1; asleep[who] = 1
     }
  :: d_step {
       who == 0 && in_hosts_handler[who] -> in_hosts_handler[who] = 0; asleep[who] = 0; clock_moved[who] = 1
     }
  od
}

/* ---- The collector ---- */

inline check_outside() {
#if defined(WITHOUT_BUSY_FLAG)
  outside = !collector_sees_open_door(t)
#elif defined(WITHOUT_ORDER_OF_LOADS)
  outside = !collector_sees_open_door(t);
  outside = outside && !memory[BUSY(t)]
#elif ALONE
  outside = !memory[BUSY(t)];
  outside = outside && !collector_sees_open_door(t)
#else
  outside = !memory[BUSY(t)] && !collector_sees_open_door(t)
#endif
}

inline settle() { /* C3 */
  do
  :: atomic { state[t] != running -> stance[t] = published[t]; break }
  :: state[t] == running ->
     store(COLLECTOR, DOOR(t), 0);
#if ALONE && !defined(WITHOUT_FENCE_C3)
     fence(COLLECTOR);
#endif
     clock_moved[t] = !asleep[t];
     atomic { sleeps = asleep[t]; has_frame = in_hosts_handler[t] }
#ifdef WITHOUT_CHECK_AFTER_LOOK
     outside = 1;
#else
     check_outside();
#endif
#ifdef WITHOUT_SEARCH_FOR_HANDLER
     has_frame = 0;
#endif
     atomic {
       if
       :: outside && sleeps -> stance[t] = (has_frame -> in_handler : blocked)
       :: else -> timer[t] = 1
       fi;
       outside = 0; sleeps = 0; has_frame = 0;
       if :: stance[t] != running -> break :: else fi
     }
  od
}

inline scan_stack() {
#ifndef WITHOUT_REGISTERS
  marked = marked || (stance[t] != parked && stance[t] != blocked && reg[t]);
#endif
  assert(stance[t] == interrupted || stance[t] == in_handler || !allocating[t])
}

proctype collector() {
  byte t;
  bit marked, outside, sleeps, has_frame;
  do
  :: store(COLLECTOR, HALTING, 1); /* C1 */
#if ALONE && !defined(WITHOUT_FENCE_C1)
     fence(COLLECTOR);
#endif
     for (t : 0 .. THREADS - 1) {
       check_outside();
       atomic { if :: !outside || stance[t] != blocked || state[t] != running -> stance[t] = running :: else fi; outside = 0 }
       if :: stance[t] == running -> settle() :: else fi
     }

     atomic { for (t : 0 .. THREADS - 1) { scan_stack() } } /* C4 */
     marked = marked || slot[0];
     marked = marked || slot[1];

#ifndef WITHOUT_CONFIRMATION
     for (t : 0 .. THREADS - 1) { /* C5. The object has no Fields, so one round is enough. */
       if
       :: (stance[t] == blocked || stance[t] == in_handler) && clock_moved[t] ->
          stance[t] = running;
          settle();
          atomic { scan_stack() }
       :: else
       fi
     }
#endif

     if /* C6 */
     :: !marked -> weak = 0; atomic { freed = 1; assert(slot[0] + slot[1] == 0) }
     :: else -> marked = 0
     fi;
     atomic {
       for (t : 0 .. THREADS - 1) { timer[t] = 0; if :: state[t] == waiting -> state[t] = running :: else fi }
     }
     store(COLLECTOR, HALTING, 0)
  od
}

init {
  byte who;
  atomic {
    slot[0] = 1;
    for (who : 0 .. THREADS - 1) { run thread(who) }
    for (who : 0 .. THREADS) { run machine(who) }
    run collector()
  }
}
