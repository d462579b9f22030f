// SPDX-License-Identifier: GPL-2.0
/* The driver that docs/cookbook.md debugs, with the hardware that it needs faked beside it. */
#include <linux/delay.h>
#include <linux/firmware.h>
#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/i2c.h>
#include <linux/module.h>
#include <linux/platform_device.h>

#define SENSOR_ADDRESS 0x48
#define SENSOR_MOST_RATE 1000

static unsigned int rate = 100;
module_param(rate, uint, 0400);
MODULE_PARM_DESC(rate, "Samples a second");

static bool powered = true;
module_param(powered, bool, 0400);
MODULE_PARM_DESC(powered, "Whether the supply's driver has come up");

struct sensor {
	struct device *dev;
	unsigned int divider;
};

#if IS_BUILTIN(CONFIG_I2C)
/* A bus on which nothing answers. */
static int bus_transfer(struct i2c_adapter *adapter, struct i2c_msg *messages, int count)
{
	return -ENXIO;
}

static u32 bus_functions(struct i2c_adapter *adapter)
{
	return I2C_FUNC_I2C;
}

static const struct i2c_algorithm bus_algorithm = {
	.master_xfer = bus_transfer,
	.functionality = bus_functions,
};

static void sensor_configure(struct sensor *sensor)
{
	static struct i2c_adapter bus;
	u8 bytes[] = { 0x01, 0x60, 0xa0 };
	struct i2c_msg message = { .addr = SENSOR_ADDRESS, .len = sizeof(bytes), .buf = bytes };

	bus = (struct i2c_adapter){ .algo = &bus_algorithm, .name = "sensor bus" };
	if (i2c_add_adapter(&bus))
		return;
	i2c_transfer(&bus, &message, 1);
	i2c_del_adapter(&bus);
}
#else
static void sensor_configure(struct sensor *sensor)
{
}
#endif

#ifdef CONFIG_GPIOLIB
/* A chip with one line, which goes nowhere. In newer kernels, set() has a result. */
static int chip_output(struct gpio_chip *chip, unsigned int offset, int value)
{
	return 0;
}

static void chip_set(struct gpio_chip *chip, unsigned int offset, int value)
{
}

static noinline void sensor_reset(struct sensor *sensor)
{
	static struct gpio_chip chip;
	struct gpio_desc *line;

	chip = (struct gpio_chip){ .label = "sensor pins", .base = -1, .ngpio = 1 };
	chip.direction_output = chip_output;
	chip.set = __builtin_choose_expr(__same_type(chip.set, &chip_set), chip_set, chip_output);
	if (gpiochip_add_data(&chip, NULL))
		return;
	line = gpiochip_request_own_desc(&chip, 0, "sensor-reset", GPIO_ACTIVE_HIGH, GPIOD_OUT_LOW);
	if (!IS_ERR(line)) {
		gpiod_set_value(line, 1);
		gpiod_set_value(line, 0);
		gpiochip_free_own_desc(line);
	}
	gpiochip_remove(&chip);
}
#else
static void sensor_reset(struct sensor *sensor)
{
}
#endif

static noinline int sensor_power_up(struct sensor *sensor)
{
	if (!powered)
		return -EPROBE_DEFER;
	msleep(50);
	return 0;
}

static noinline int sensor_set_rate(struct sensor *sensor, unsigned int hz)
{
	unsigned int divider;

	if (!hz)
		return -EINVAL;
	divider = SENSOR_MOST_RATE / hz;
	if (!divider)
		return -EINVAL;
	sensor->divider = divider;
	msleep(20);
	return 0;
}

static void sensor_calibrate(struct sensor *sensor)
{
	const struct firmware *table;

	if (!request_firmware_direct(&table, "sensor/calibration.bin", sensor->dev))
		release_firmware(table);
}

static ssize_t rate_store(struct device *dev, struct device_attribute *attribute, const char *text,
			  size_t count)
{
	unsigned int hz;
	int err = kstrtouint(text, 10, &hz);

	if (err)
		return err;
	err = sensor_set_rate(dev_get_drvdata(dev), hz);
	return err ? (ssize_t)err : (ssize_t)count;
}
static DEVICE_ATTR_WO(rate);

static struct attribute *sensor_attrs[] = { &dev_attr_rate.attr, NULL };
ATTRIBUTE_GROUPS(sensor);

static int sensor_probe(struct platform_device *pdev)
{
	struct sensor *sensor = devm_kzalloc(&pdev->dev, sizeof(*sensor), GFP_KERNEL);
	int err;

	if (!sensor)
		return -ENOMEM;
	sensor->dev = &pdev->dev;
	platform_set_drvdata(pdev, sensor);
	err = sensor_power_up(sensor);
	if (err)
		return err;
	sensor_reset(sensor);
	sensor_configure(sensor);
	sensor_calibrate(sensor);
	return sensor_set_rate(sensor, rate);
}

static struct platform_driver sensor_driver = {
	.driver = { .name = "sensor", .dev_groups = sensor_groups },
	.probe = sensor_probe,
};

static struct platform_device *sensor_device;

static int __init sensor_init(void)
{
	int err;

	sensor_device = platform_device_register_simple("sensor", 0, NULL, 0);
	if (IS_ERR(sensor_device))
		return PTR_ERR(sensor_device);
	err = platform_driver_register(&sensor_driver);
	if (err)
		platform_device_unregister(sensor_device);
	return err;
}

static void __exit sensor_exit(void)
{
	platform_driver_unregister(&sensor_driver);
	platform_device_unregister(sensor_device);
}

module_init(sensor_init);
module_exit(sensor_exit);
MODULE_DESCRIPTION("The example driver of the cookbook");
MODULE_LICENSE("GPL");
