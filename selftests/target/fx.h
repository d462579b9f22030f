/* SPDX-License-Identifier: GPL-2.0 */
/* Functions and data of known values, for the tests to probe. */
#ifndef FX_H
#define FX_H

#include <linux/compiler.h>
#include <linux/percpu.h>
#include <linux/types.h>

/* Each call must reach the symbol itself, with every argument in place. */
#if __has_attribute(__noipa__)
#define fx_target noinline __attribute__((__noipa__))
#else
#define fx_target noinline __used
#endif

#define fx_keep(value) asm volatile("" : : "r"(value) : "memory")

struct dentry;
struct device;
struct file;

enum fx_state {
	FX_BROKEN = -1,
	FX_IDLE,
	FX_BUSY,
	FX_DONE = 7
};

/* Raw specs use these offsets, which are the same on every architecture. */
struct fx_item {
	u8 byte; /* 0 */
	char letter; /* 1 */
	s16 half; /* 2 */
	s32 word; /* 4 */
	s64 wide; /* 8 */
	u32 bits; /* 16 */
	__be16 port; /* 20 */
	u8 mac[6]; /* 22 */
	__be32 ip; /* 28 */
	u8 ip6[16]; /* 32 */
	__be64 serial; /* 48 */
	char tag[8]; /* 56 */
	s32 error; /* 64 */
	s16 samples[4]; /* 68 */
	u32 length; /* 76 */
	u8 payload[8]; /* 80 */

	/* Each pointer has room for 64 bits. */
	const char *name __aligned(8); /* 88 */
	struct fx_item *next __aligned(8); /* 96 */
	void *callback __aligned(8); /* 104 */
	const char *labels[2] __aligned(8); /* 112 */
	enum fx_state state __aligned(16); /* 128 */
};

struct fx_config {
	unsigned int on : 1, mode : 3;
	int trim : 5;
};

extern struct fx_item fx_first;
extern struct fx_config fx_settings;
extern unsigned long fx_use_inside;
extern int fx_global;
extern int fx_table[4];
extern char fx_banner[];
DECLARE_PER_CPU(int, fx_percpu);

/* functions.c */
long fx_a(long value);
long fx_b(long value);
long fx_args(long a, long b, long c, long d, long e, long f, long g, long h);
long fx_middle(long value);
long fx_outer(long value);
long fx_tail(long value);
long fx_recurse(long depth);
int fx_open(void);
unsigned int fx_open_unsigned(void);
s64 fx_wide(s64 value);
void fx_text(const char *text, const char *other);
void fx_name(const char __user *uname);
void fx_use(struct fx_item *item, int count);
void fx_fill(int *slot, int value);
void fx_objects(struct device *dev, struct file *file, struct dentry *dentry);
void fx_cfg(struct fx_config *c);
long fx_spin(long microseconds);
long fx_sleep(long milliseconds);
void fx_tick(long source, long sequence, long check);
long fx_untraced(long value);
long fx_forbidden(long value);

/* optimized.c, uart.c and spi.c */
int fx_clamp_thrice(int first);
void fx_mix(int a);
void fx_uart_start(void);
void fx_spi_start(void);

/* many.c */
void fx_call_many(long count);

/* contexts.c */
extern atomic_long_t fx_ticks;
extern unsigned int fx_stuck_ms;
long fx_wait(long id);
void fx_in_irq(void (*call)(void *), void *data);
void fx_in_softirq(void (*call)(void *), void *data);
int fx_start_sleepers(long count);
void fx_wake_sleepers(void);
int fx_load(long count);
void fx_flood(long period_ns, long limit_ms);

/* objects.c */
struct fx_object {
	const char *name;
	void *address;
};

/* Ends with an entry that has no name. */
extern struct fx_object fx_named[];
void *fx_object(const char *name);
int fx_objects_init(void);
void fx_objects_exit(void);

#endif
