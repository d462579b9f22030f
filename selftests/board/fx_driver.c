// SPDX-License-Identifier: GPL-2.0
/* A driver whose probe() fails, because the device tree asks for too high a rate. */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/property.h>

int fx_set_rate(u32 rate);

/* Weak, so that no compiler looks into it. */
__weak int fx_set_rate(u32 rate)
{
	return rate > 400000 ? -ERANGE : 0;
}

static int fx_driver_probe(struct platform_device *pdev)
{
	u32 rate;

	return device_property_read_u32(&pdev->dev, "clock-frequency", &rate) ?: fx_set_rate(rate);
}

static const struct of_device_id fx_ids[] = {
	{ .compatible = "linux,probes-test-device" },
	{},
};
MODULE_ALIAS("of:N*T*Clinux,probes-test-device");

static struct platform_driver fx_driver = {
	.driver = { .name = "fx-driver", .of_match_table = fx_ids },
	.probe = fx_driver_probe,
};
module_platform_driver(fx_driver);

MODULE_DESCRIPTION("A failing driver, for the tests of probes");
MODULE_LICENSE("GPL");
