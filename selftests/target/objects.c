// SPDX-License-Identifier: GPL-2.0
/* The data that probes read, and the names that commands give it. */
#include <linux/device.h>
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/vmalloc.h>

#include "fx.h"

int fx_global = 1234;
int fx_table[4] = { 10, -20, 30, -40 };
char fx_banner[] = "known values";
DEFINE_PER_CPU(int, fx_percpu); /* 100 + the CPU's number */
struct fx_config fx_settings = { .on = 1, .mode = 5, .trim = -3 };

static struct fx_item fx_second = {
	.word = 22,
	.tag = { 'f', 'u', 'l', 'l', 'n', 'a', 'm', 'e' },
	.error = 0x21212121,
	.name = "second",
	.state = FX_BROKEN,
};

struct fx_item fx_first = {
	.byte = 0xfe,
	.letter = 'A',
	.half = -300,
	.word = -70000,
	.wide = -5000000000LL,
	.bits = 0x12345678,
	.port = cpu_to_be16(8080),
	.mac = { 0x02, 0x00, 0x5e, 0x10, 0xab, 0xcd },
	.ip = cpu_to_be32(0xc0000214), /* 192.0.2.20 */
	.ip6 = { 0x20, 0x01, 0x0d, 0xb8, [15] = 1 },
	.serial = cpu_to_be64(0x0102030405060708ULL),
	.tag = "eth0",
	.error = -ENODEV,
	.samples = { 1, -2, 3, -4 },
	.length = 3,
	.payload = { 0xde, 0xad, 0xbe, 0xef, 0x00, 0x01, 0x02, 0x03 },
	.name = "first",
	.next = &fx_second,
	.callback = fx_b,
	.labels = { "rx", "tx" },
	.state = FX_BUSY,
};

enum {
	DEVICE,
	IOMEM,
	PAGE,
	EDGE,
	ENDLESS,
	LONG_TEXT
};

struct fx_object fx_named[] = { [DEVICE] = { "device" }, /* named fx0 */
				[IOMEM] = { "iomem" }, /* device memory, which nobody may read */
				[PAGE] = { "page" }, /* from vmalloc(), with a hole after it */
				[EDGE] = { "edge" }, /* "edge", which ends where that page does */
				[ENDLESS] = { "endless" }, /* "xxxx", and then a hole */
				[LONG_TEXT] = { "long" }, /* a page of 'x' */
				{ "item", &fx_first },
				{ "second", &fx_second },
				{ "global", &fx_global },
				{ "fx_a", fx_a },
				{} };

static struct resource window = { .name = "fx", .flags = IORESOURCE_MEM };

void *fx_object(const char *name)
{
	const struct fx_object *object;

	for (object = fx_named; object->name; object++)
		if (!strcmp(object->name, name))
			return object->address;
	return NULL;
}

/* No device answers there, so on some machines a read is fatal. */
static void __iomem *map_unused_address(void)
{
	if (allocate_resource(&iomem_resource, &window, PAGE_SIZE, SZ_256M, U32_MAX, PAGE_SIZE,
			      NULL, NULL))
		return NULL;
	return ioremap(window.start, PAGE_SIZE);
}

int fx_objects_init(void)
{
	struct device *device = root_device_register("fx0");
	char *page = vzalloc(PAGE_SIZE), *text = vmalloc(PAGE_SIZE);
	int cpu;

	fx_named[DEVICE].address = IS_ERR(device) ? NULL : device;
	fx_named[IOMEM].address = (void __force *)map_unused_address();
	fx_named[PAGE].address = page;
	fx_named[LONG_TEXT].address = text;
	if (IS_ERR(device) || !fx_named[IOMEM].address || !page || !text) {
		fx_objects_exit();
		return -ENOMEM;
	}
	fx_named[EDGE].address = memcpy(page + PAGE_SIZE - 5, "edge", 5);
	fx_named[ENDLESS].address = text + PAGE_SIZE - 4;
	memset(text, 'x', PAGE_SIZE);
	for_each_possible_cpu(cpu)
		per_cpu(fx_percpu, cpu) = 100 + cpu;
	return 0;
}

void fx_objects_exit(void)
{
	vfree(fx_named[LONG_TEXT].address);
	vfree(fx_named[PAGE].address);
	if (fx_named[IOMEM].address)
		iounmap((void __iomem __force *)fx_named[IOMEM].address);
	if (window.parent)
		release_resource(&window);
	if (fx_named[DEVICE].address)
		root_device_unregister(fx_named[DEVICE].address);
}
