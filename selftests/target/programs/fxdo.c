// SPDX-License-Identifier: GPL-2.0
/* What the tests need and a shell cannot do. See usage(). */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define NOBODY 65534
#define SPIN_PERIOD_NS 500000

/* A number is a descriptor that the shell has opened. */
static int open_file(const char *name, int flags)
{
	int fd = name[0] == '/' ? open(name, flags) : atoi(name);

	if (fd < 0) {
		puts(strerrorname_np(errno));
		exit(1);
	}
	return fd;
}

static void report(ssize_t result)
{
	puts(result < 0 ? strerrorname_np(errno) : "ok");
}

static void write_each(char **args)
{
	int fd = open_file(*args++, O_WRONLY);

	for (; *args; args++)
		report(write(fd, *args, strlen(*args)));
}

static void write_and_die(char **args)
{
	write_each(args);
	raise(SIGKILL);
}

static void hold_memory(char **args)
{
	if (mmap(NULL, atol(args[0]) << 10, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
		err(1, "mmap");
	puts("ready");
	fflush(stdout);
	pause();
}

static long long get_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* No ordinary task runs on its CPU meanwhile. */
static void spin_in_real_time(char **args)
{
	int fd = open_file("/proc/fx", O_WRONLY);

	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 50 }))
		err(1, "sched_setscheduler");
	for (long left = atol(args[0]); left; left--) {
		long long deadline = get_time_ns() + SPIN_PERIOD_NS;

		if (write(fd, "a\n", 2) < 0)
			err(1, "/proc/fx");
		while (get_time_ns() < deadline)
			;
	}
}

/* Whether the write got as far as its Nth allocation, then how it ended. */
static void write_failing(char **args)
{
	int control = open_file("/proc/self/fail-nth", O_RDWR);
	int fd = open_file(args[1], O_WRONLY), saved;
	char left[16] = "";
	ssize_t result;

	if (write(control, args[0], strlen(args[0])) < 0)
		err(1, "fail-nth");
	result = write(fd, args[2], strlen(args[2]));
	saved = errno;
	if (pread(control, left, sizeof(left) - 1, 0) < 0 || write(control, "0", 1) < 0)
		err(1, "fail-nth");
	fputs(atoi(left) ? "spared " : "injected ", stdout);
	errno = saved;
	report(result);
}

static void feed(char **args)
{
	int fd = open_file(args[0], O_WRONLY);
	size_t size = atol(args[1]), len;
	char *piece = malloc(size);
	ssize_t result = 0;

	while (result >= 0 && (len = fread(piece, 1, size, stdin)))
		result = write(fd, piece, len);
	report(result);
	free(piece);
}

static void drain(char **args)
{
	static char buffer[1 << 20];
	size_t size = args[1] ? (size_t)atol(args[1]) : sizeof(buffer);
	int fd = open_file(args[0], O_RDONLY);
	ssize_t len;

	fcntl(fd, F_SETFL, O_NONBLOCK);
	while ((len = read(fd, buffer, size)) > 0)
		fwrite(buffer, 1, len, stdout);
	if (len < 0 && errno != EAGAIN)
		report(len);
}

static void poll_file(char **args)
{
	struct pollfd p = { open_file(args[0], O_RDONLY), POLLIN, 0 };

	puts(poll(&p, 1, atoi(args[1])) > 0 ? "ready" : "quiet");
}

static void call_with(const char *text)
{
	int fd = open_file("/proc/fx", O_WRONLY);

	if (dprintf(fd, "name %p\n", text) < 0)
		err(1, "/proc/fx");
	close(fd);
}

/* Two pages, the first in a file that holds text and the second a hole. */
static char *map_untouched(const char *text, size_t page)
{
	int fd = memfd_create("text", 0);
	char *map;

	if (ftruncate(fd, page) || write(fd, text, strlen(text)) < 0)
		err(1, "memfd");
	map = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (map == MAP_FAILED || munmap(map + page, page))
		err(1, "mmap");
	return map;
}

static void names(char **args)
{
	size_t page = getpagesize();
	char *map = map_untouched("untouched", page), *end = map + page;
	char text[256];

	for (; *args; args++) {
		if (!strcmp(*args, "@untouched")) {
			call_with(map);
		} else if (!strcmp(*args, "@edge")) {
			call_with(memcpy(end - 5, "edge", 5));
		} else if (!strcmp(*args, "@endless")) {
			call_with(memset(end - 4, 'x', 4));
		} else {
			snprintf(text, sizeof(text), "%s", *args);
			call_with(text);
		}
	}
}

#ifdef __aarch64__
/* The text's granule has tag 5, and the tag of the next one differs. */
static void call_with_tagged(char **args)
{
	char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE | PROT_MTE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *tagged = page + (5UL << 56);

	if (page == MAP_FAILED ||
	    prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC, 0, 0, 0))
		err(1, "memory tagging");
	asm volatile(".arch armv8.5-a+memtag\nstg %0, [%0]" : : "r"(tagged) : "memory");
	for (int i = 0; i < 15 && args[0][i]; i++)
		((volatile char *)tagged)[i] = args[0][i];
	call_with(tagged);
}
#endif

static void *thread_main(void *command)
{
	printf("%d %d\n", getpid(), gettid());
	dprintf(open_file("/proc/fx", O_WRONLY), "%s\n", (char *)command);
	return NULL;
}

static void in_thread(char **args)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, thread_main, args[0]))
		errx(1, "cannot start a thread");
	pthread_join(thread, NULL);
}

static void execute(char **args)
{
	execvp(args[0], args);
	err(1, "%s", args[0]);
}

static void as_nobody(char **args)
{
	if (setgid(NOBODY) || setuid(NOBODY))
		err(1, "setuid");
	execute(args);
}

/* It stays user 0, with every capability, but only of the new namespace. */
static void in_user_namespace(char **args)
{
	if (unshare(CLONE_NEWUSER))
		err(1, "unshare");
	if (dprintf(open_file("/proc/self/uid_map", O_WRONLY), "0 0 1\n") < 0)
		err(1, "uid_map");
	execute(args);
}

static const struct command {
	const char *name;
	int min_args;
	void (*run)(char **args);
	const char *help;
} commands[] = { { "write", 1, write_each, "FILE TEXT...: a write each; ok or errno" },
		 { "killed", 2, write_and_die, "FILE TEXT...: the same, and then die by a signal" },
		 { "hold", 1, hold_memory, "KB: keep that much memory; prints ready" },
		 { "realtime", 1, spin_in_real_time, "N: call fx_a() at 2 kHz, and never sleep" },
#ifdef __aarch64__
		 { "tagged", 1, call_with_tagged, "TEXT: fx_name(), with synchronous MTE" },
#endif
		 { "failing", 3, write_failing, "N FILE TEXT: a write whose Nth allocation fails" },
		 { "feed", 2, feed, "FILE SIZE: write standard input in pieces" },
		 { "drain", 1, drain, "FILE [SIZE]: read until it would block" },
		 { "poll", 2, poll_file, "FILE MS: ready or quiet" },
		 { "names", 1, names, "TEXT|@untouched|@edge|@endless...: fx_name()" },
		 { "thread", 1, in_thread, "FX-COMMAND: in a thread; prints PID TID" },
		 { "nobody", 1, as_nobody, "COMMAND...: run it without privilege" },
		 { "userns", 1, in_user_namespace, "COMMAND...: in a user namespace" },
		 {} };

static int usage(void)
{
	for (const struct command *c = commands; c->name; c++)
		fprintf(stderr, "fxdo %s %s\n", c->name, c->help);
	return 2;
}

int main(int argc, char **argv)
{
	for (const struct command *c = commands; c->name; c++) {
		if (argc - 2 >= c->min_args && !strcmp(argv[1], c->name)) {
			c->run(argv + 2);
			return 0;
		}
	}
	return usage();
}
