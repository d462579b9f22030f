/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Code whose values are known, for optimizers to work on. It needs no headers,
 * so that it builds as a module, a program and a bare object alike. A comment
 * that starts with an at sign names its line for the tests.
 */
#ifndef SUBJECT_H
#define SUBJECT_H

#define NOINLINE __attribute__((__noinline__))
#define INLINE static inline __attribute__((__always_inline__))

struct config {
	unsigned int on : 1, mode : 3;
	int trim : 5;
};

struct packed {
	char first;
	unsigned int low : 5, across : 20;
} __attribute__((__packed__));

enum state {
	IDLE,
	BUSY = 5,
	BROKEN = -2
};

struct pair {
	int x;
	short y;
	signed char z;
};

struct big {
	long words[5];
};

struct message {
#ifdef EARLIER_BUILD
	long since_removed;
#endif
	int len;
	enum state state;
	union {
		unsigned int both;
		struct {
			unsigned short half;
		};
	};
	char tag[4];
	const char *name;
	short grid[2][3];
	struct pair pairs[2];
	struct message *next;
};

/* The compiler cannot see through these. */
int get(int value);
void put(long long value);
void put_address(const void *address);

int scale(int v, int k);
int guarded(int n);
void halved(int n);
void pieces(int a, int b);
void loops(int n);
void threaded(int flag);

void configure(const struct config *c, const struct packed *p);
int deliver(const struct message *d, int i);
void mix(int a);
void computed(int n);
void forgotten(int kept);
void by_value(struct pair p, struct config c, struct big big, int after);
long long many(int a, long long b, char c, short d, int e, int f, int g, int h, int i, long long j);
struct pair make_pair(int x);
void shadow(int v);

void run_places(void);
void run_values(void);
void run_uart(void);
void run_spi(void);

INLINE int clamped(int v)
{
	put(v); /* @in_header */
	return v > 2 ? 2 : v;
}

#endif
