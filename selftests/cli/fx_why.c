// SPDX-License-Identifier: GPL-2.0
/*
 * The shapes in which drivers fail. Writing N to the parameter "run" fails in
 * way N, on the line that is marked with N. So does loading with fail=N.
 */
#include <linux/err.h>
#include <linux/module.h>
#include <linux/mutex.h>

/* Each call must reach the symbol itself, and tell the caller's compiler nothing. */
#if __has_attribute(__noipa__)
#define apart noinline __attribute__((__noipa__))
#else
#define apart noinline __used
#endif

struct why_ops {
	int (*start)(int way);
};

static DEFINE_MUTEX(why_lock);
static int why_stored = -EPIPE;
static int why_work;
static int fail;
module_param(fail, int, 0400);
MODULE_PARM_DESC(fail, "The way in which the init function fails");

static apart void why_busy(void)
{
	WRITE_ONCE(why_work, why_work + 1);
}

static apart bool why_is(int way, int wanted)
{
	barrier();
	return way == wanted;
}

static apart int why_leaf(int way)
{
	why_busy();
	if (way == 1)
		return -EINVAL; /* way 1 */
	why_busy();
	return 0;
}

static apart int why_middle(int way)
{
	int err = why_leaf(way); /* calls why_leaf */

	why_busy();
	return err;
}

static apart int why_thrice(int way)
{
	why_busy();
	if (why_is(way, 2))
		return -ERANGE; /* way 2 */
	why_busy();
	if (why_is(way, 3))
		return -ERANGE; /* way 3 */
	why_busy();
	if (why_is(way, 4))
		return -ERANGE; /* way 4 */
	why_busy();
	return 0;
}

static apart int why_unwind(int way)
{
	int err = 0;

	mutex_lock(&why_lock);
	if (why_is(way, 5)) {
		err = -EBUSY; /* way 5 */
		goto unlock;
	}
	why_busy();
	if (why_is(way, 6)) {
		err = -EBUSY; /* way 6 */
		goto unlock;
	}
	why_busy();
unlock:
	mutex_unlock(&why_lock);
	return err;
}

static apart int why_start(int way)
{
	if (why_is(way, 7))
		return -ETIMEDOUT; /* way 7 */
	why_busy();
	return 0;
}

static struct why_ops why_ops = { .start = why_start };

static __always_inline int why_inlined(int way)
{
	if (why_is(way, 8))
		return -ENOSPC; /* way 8 */
	why_busy();
	return 0;
}

static apart int why_last(int way)
{
	if (why_is(way, 9))
		return -EPROBE_DEFER; /* way 9 */
	why_busy();
	return 0;
}

static apart int why_tail(int way)
{
	why_busy();
	return why_last(way);
}

static apart int why_optional(void)
{
	why_busy();
	return -ENOENT;
}

static apart int why_required(int way)
{
	if (why_is(way, 10))
		return -ENOENT; /* way 10 */
	why_busy();
	return 0;
}

static apart int why_read_id(int way)
{
	if (why_is(way, 11))
		return -EIO; /* answered */
	why_busy();
	return 0;
}

static apart int why_detect(int way)
{
	if (why_read_id(way) < 0)
		return -ENODEV; /* way 11 */
	why_busy();
	return 0;
}

static apart void *why_get(int way)
{
	if (why_is(way, 12))
		return ERR_PTR(-EACCES); /* way 12 */
	why_busy();
	return &why_ops;
}

static apart int why_recall(int way)
{
	why_busy();
	return way == 13 ? READ_ONCE(why_stored) : 0; /* way 13 */
}

static __always_inline int why_announced(int way)
{
	if (why_is(way, 14)) {
		if (READ_ONCE(why_work) < 0)
			pr_err("wrong medium\n");
		return -EMEDIUMTYPE; /* way 14 */
	}
	why_busy();
	return 0;
}

static apart int why_parse(int way)
{
	int value;

	return kstrtoint(way == 15 ? "fifteen" : "1", 10, &value);
}

static apart int why_run(int way)
{
	void *handle;
	int err;

	err = why_middle(way); /* calls why_middle */
	if (err)
		return err;
	err = why_thrice(way) ?: why_unwind(way);
	if (err)
		return err;
	err = READ_ONCE(why_ops.start)(way); /* calls why_start */
	if (err)
		return err;
	err = why_inlined(way); /* calls why_inlined */
	if (err)
		return err;
	why_optional();
	err = why_tail(way) ?: why_required(way);
	if (err)
		return err;
	handle = why_get(way);
	if (IS_ERR(handle))
		return PTR_ERR(handle);
	err = why_announced(way);
	if (err)
		return err;
	return why_detect(way) ?: why_recall(way) ?: why_parse(way);
}

/* For trace --lines: the sum of the odd numbers below limit. */
static apart int why_sum(int limit)
{
	int total = 0; /* sum starts */
	int i;

	for (i = 0; i < limit; i++) {
		why_busy(); /* sum loops */
		if (why_is(i & 1, 1))
			total += i; /* sum adds */
		WRITE_ONCE(why_work, total);
	}
	return total;
}

/* The kernel has a function of this name too, which -l must not take it for. */
static int param_attr_store(const char *text, const struct kernel_param *param)
{
	int (*function)(int number) = param->arg;
	int number, err = kstrtoint(text, 0, &number);

	return err ?: min(function(number), 0);
}

static const struct kernel_param_ops number_ops = { .set = param_attr_store };
module_param_cb(run, &number_ops, why_run, 0200);
MODULE_PARM_DESC(run, "Fail in this way");
module_param_cb(sum, &number_ops, why_sum, 0200);
MODULE_PARM_DESC(sum, "Call why_sum() with this limit");

static int __init why_init(void)
{
	int err = why_run(fail);

	why_busy();
	return err;
}

static void __exit why_exit(void)
{
}

module_init(why_init);
module_exit(why_exit);
MODULE_DESCRIPTION("Failures of known origin, for the tests of probectl");
MODULE_LICENSE("GPL");
