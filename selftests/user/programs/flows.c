// SPDX-License-Identifier: GPL-2.0
/* Functions that return in unusual ways. The argument selects one; the status is 0 if it worked. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define KEPT __attribute__((noipa))
#define STACK_SIZE 65536

static ucontext_t scheduler, coroutines[2];
static jmp_buf recovery;
static volatile int total;

KEPT int yield_to_scheduler(int index)
{
	swapcontext(&coroutines[index], &scheduler);
	return index + 10;
}

static void run_coroutine(int index)
{
	total += yield_to_scheduler(index);
}

static int run_coroutines(void)
{
	static char stacks[2][STACK_SIZE];

	for (int i = 0; i < 2; i++) {
		getcontext(&coroutines[i]);
		coroutines[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = STACK_SIZE };
		coroutines[i].uc_link = &scheduler;
		makecontext(&coroutines[i], (void (*)(void))run_coroutine, 1, i);
	}
	/* Both enter before either returns, and they return in the order that they entered. */
	for (int i = 0; i < 4; i++)
		swapcontext(&scheduler, &coroutines[i % 2]);
	return total != 21;
}

KEPT int add_in_handler(int value)
{
	return value + 1;
}

static void handle_signal(int number)
{
	total = add_in_handler(4);
}

KEPT int raise_signal(int value)
{
	raise(SIGUSR1);
	return value + total;
}

static int run_alternate_stack(void)
{
	/* It is above the frames that the signal interrupts. */
	char stack[STACK_SIZE];
	struct sigaction action = { .sa_handler = handle_signal, .sa_flags = SA_ONSTACK };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	return raise_signal(100) != 105;
}

KEPT int jump_if_odd(int value)
{
	if (value % 2)
		longjmp(recovery, 1);
	return value;
}

static int run_long_jumps(void)
{
	for (volatile int i = 0; i < 4; i++)
		if (!setjmp(recovery))
			total += jump_if_odd(i);
	return total != 2;
}

KEPT int triple(int value)
{
	return 3 * value;
}

static int (*volatile callback)(int value) = triple;

KEPT int dispatch(int value)
{
	if (value == 1)
		return triple(value + 10);
	if (value == 2)
		return callback(value + 20);
	return -value;
}

static int run_tail_calls(void)
{
	/* The last call is not through dispatch(), so is no return of it. */
	return dispatch(1) != 33 || dispatch(2) != 66 || dispatch(3) != -3 || triple(4) != 12;
}

__attribute__((cold, noipa)) int report_error(int value)
{
	return total = value;
}

KEPT int select_case(int value)
{
	switch (value) {
	case 0:
		return triple(total) + 1;
	case 1:
		return triple(5) + 2;
	case 2:
		return report_error(7) + 3;
	case 3:
		return total * 5;
	case 4:
		return triple(total + 1) - 4;
	case 5:
		return triple(triple(2)) ^ 1;
	}
	return -1;
}

static int run_cases(void)
{
	int sum = 0;

	for (int i = 0; i < 7; i++)
		sum += select_case(i);
	return sum != 101;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} parts[] = { { "coroutines", run_coroutines },
		      { "sigaltstack", run_alternate_stack },
		      { "longjmp", run_long_jumps },
		      { "tail", run_tail_calls },
		      { "switch", run_cases } };

	for (size_t i = 0; argc > 1 && i < sizeof(parts) / sizeof(*parts); i++)
		if (!strcmp(argv[1], parts[i].name))
			return parts[i].run();
	return 2;
}
