// SPDX-License-Identifier: GPL-2.0
/* What a kernel allows, and the options that would give the rest. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "control.h"
#include "import/unpack.h"
#include "util/file.h"

#define WIDTH 36
#define MOST_WAYS 2

/* The options of a way are all needed. "!NAME" must be off; "?NAME" only makes a later one selectable. */
static const struct feature {
	const char *title;
	const char *setting; /* the line of the control file that tells of it */
	bool is_essential;
	const char *ways[MOST_WAYS];
} features[] = {
	{ "loading probes.ko", NULL, true, { "MODULES PROC_FS SYSFS KALLSYMS" } },
	{ "unloading it", NULL, false, { "MODULES MODULE_UNLOAD" } },
	{ "probes on source lines and offsets", "kprobes", true, { "KPROBES" } },
	{ "probes on function entries",
	  "",
	  false,
	  { "KPROBES", "FTRACE FUNCTION_TRACER DYNAMIC_FTRACE" } },
	{ "the cheapest entry probes",
	  "ftrace",
	  false,
	  { "FTRACE FUNCTION_TRACER DYNAMIC_FTRACE" } },
	{ "returns, $duration and why", "returns", false, { "KPROBES", "FPROBE" } },
	{ "user programs and markers", "uprobes", false, { "FTRACE PERF_EVENTS UPROBE_EVENTS" } },
	{ "kernel stacks", "stacks", false, { "STACKTRACE" } },
	{ "@SYM fetches of data by name", "data_symbols", false, { "?DEBUG_KERNEL KALLSYMS_ALL" } },
	{ "the module running probectl", NULL, false, { "!STATIC_USERMODEHELPER" } },
	{ "DWARF in the kernel's build",
	  NULL,
	  false,
	  { "?DEBUG_KERNEL DEBUG_INFO !DEBUG_INFO_REDUCED !DEBUG_INFO_SPLIT" } },
	{ "parameters with no debug file (BTF)",
	  NULL,
	  false,
	  { "?DEBUG_KERNEL DEBUG_INFO ?BPF_SYSCALL DEBUG_INFO_BTF" } },
	{ "--tracefs, for perf and trace-cmd", NULL, false, { "FTRACE KPROBES KPROBE_EVENTS" } },
};

struct patient {
	struct options *options;
	char *config; /* NULL if none was found */
	char config_path[PATH_MAX];
	struct map values; /* by name, without "CONFIG_" */
	bool is_running, is_loaded;
	bool is_fit; /* for the main job */
	char advice_buffer[1024];
	struct text advice; /* a line for each option to change */
};

static void index_config(struct patient *p)
{
	char *rest = p->config, *line;

	while ((line = next_line(&rest))) {
		char *name = strstr(line, "CONFIG_"), *value;

		if (!name || (name != line && (*line != '#' || name != line + 2)))
			continue;
		name += strlen("CONFIG_");
		value = name + strcspn(name, "= ");
		if (!*value)
			continue;
		*value++ = '\0';
		map_put_name(&p->values, name, *line == '#' ? "n" : value);
	}
}

static bool read_config(struct patient *p, const char *path, const char *more)
{
	struct bytes file, plain;

	snprintf(p->config_path, sizeof(p->config_path), "%s%s", path, more);
	p->config = file_read(AT_FDCWD, p->config_path, &file.size);
	file.data = (const u8 *)p->config;
	if (!p->config || !is_packed(file))
		return p->config;
	plain = unpack(file);
	free(p->config);
	p->config = xrealloc((void *)plain.data, plain.size + 1);
	p->config[plain.size] = '\0';
	return true;
}

static void find_config(struct patient *p, const char *given)
{
	char build[PATH_MAX / 2];
	struct utsname system;
	struct stat status;

	if (given) {
		bool is_folder = !stat(given, &status) && S_ISDIR(status.st_mode);

		if (!read_config(p, given, is_folder ? "/.config" : ""))
			err(EXIT_USAGE, "%s", p->config_path);
		index_config(p);
		if (!p->values.count)
			errx(EXIT_USAGE, "%s is not a kernel's config", p->config_path);
		printf("A kernel with %s\n\n", p->config_path);
		return;
	}
	uname(&system);
	snprintf(build, sizeof(build), "/lib/modules/%s/build", system.release);
	if (read_config(p, "/proc/config.gz", "") ||
	    read_config(p, "/boot/config-", system.release) || read_config(p, build, "/.config"))
		index_config(p);
	printf("Linux %s on %s, %s%s\n\n", system.release, system.machine,
	       p->config ? "with " : "whose config was not found", p->config ? p->config_path : "");
}

static bool is_set(const struct patient *p, const char *name)
{
	const char *value = map_get_name(&p->values, name);

	return value && (*value == 'y' || *value == 'm');
}

/* From Linux 5.18 on, DEBUG_INFO is not set by hand but follows from a choice. */
static void print_change(struct text *out, const struct patient *p, const char *name, bool on)
{
	if (!strcmp(name, "DEBUG_INFO") && !map_get_name(&p->values, name) &&
	    map_get_name(&p->values, "DEBUG_INFO_NONE"))
		name = "DEBUG_INFO_DWARF_TOOLCHAIN_DEFAULT";
	text_printf(out, " CONFIG_%s=%c", name, on ? 'y' : 'n');
}

/* Prints the changes that the way needs, and is true if there are none. */
static bool is_open(const struct patient *p, const char *way, struct text *changes)
{
	char buffer[256], *rest = buffer, *name;
	bool open = true;

	snprintf(buffer, sizeof(buffer), "%s", way);
	while ((name = strsep(&rest, " "))) {
		bool on = *name != '!';
		bool is_implied = *name == '?';

		name += strspn(name, "!?");
		if (is_set(p, name) == on)
			continue;
		open &= is_implied;
		print_change(changes, p, name, on);
	}
	return open;
}

static void add_advice(struct patient *p, char *changes)
{
	char *change, line[80];

	while ((change = strsep(&changes, " "))) {
		snprintf(line, sizeof(line), "    %s\n", change);
		if (*change && !strstr(p->advice_buffer, line))
			text_string(&p->advice, line);
	}
}

static void print_row(const char *verdict, const char *title, const char *before, const char *note)
{
	printf("  %-4s %-*s%s%s\n", verdict, *note ? WIDTH : 0, title, *note ? before : "", note);
}

/* The module knows best, then the config. Negative if neither can say. */
static int verdict_on(const struct patient *p, const struct feature *feature)
{
	struct text nowhere = {};

	if (p->is_loaded && feature->setting)
		return *feature->setting ? control_has(feature->setting) :
					   control_has("kprobes") || control_has("ftrace");
	if (p->is_loaded && feature == features)
		return true;
	if (!p->config)
		return -1;
	for (size_t i = 0; i < MOST_WAYS && feature->ways[i]; i++)
		if (is_open(p, feature->ways[i], &nowhere))
			return true;
	return false;
}

static void examine_feature(struct patient *p, const struct feature *feature)
{
	char buffer[256];
	struct text changes = text_in(buffer, sizeof(buffer));
	int verdict = verdict_on(p, feature);

	if (!verdict)
		is_open(p, feature->ways[0], &changes);
	print_row(verdict < 0 ? "?" : verdict ? "yes" : "no", feature->title, " needs", buffer);
	add_advice(p, buffer);
	if (feature->is_essential && verdict <= 0)
		p->is_fit = false;
}

/* Something that stands in the way even though the features are there. */
static void obstacle(struct patient *p, const char *title, const char *advice)
{
	print_row("no", title, " ", advice);
	p->is_fit = false;
}

static bool file_has(const char *path, const char *text)
{
	char *contents = file_read(AT_FDCWD, path, NULL);
	bool has = contents && strstr(contents, text);

	free(contents);
	return has;
}

static void examine_locks(struct patient *p)
{
	bool locked = is_set(p, "LOCK_DOWN_KERNEL_FORCE_CONFIDENTIALITY");

	if (locked ||
	    (p->is_running && file_has("/sys/kernel/security/lockdown", "[confidentiality]")))
		obstacle(p, "probing: the kernel is locked down",
			 locked ? "needs CONFIG_LOCK_DOWN_KERNEL_FORCE_NONE=y" :
				  "boot without lockdown=confidentiality");
	if (!p->is_loaded &&
	    (is_set(p, "MODULE_SIG_FORCE") ||
	     (p->is_running && (file_has("/sys/module/module/parameters/sig_enforce", "Y") ||
				file_has("/sys/kernel/security/lockdown", "[integrity]")))))
		print_row("no", "loading it unsigned", " ",
			  "sign it with the kernel's scripts/sign-file");
	if (!p->is_loaded && is_set(p, "TRIM_UNUSED_KSYMS"))
		obstacle(p, "the exports that it links to", "needs CONFIG_TRIM_UNUSED_KSYMS=n");
	if (!p->is_running)
		return;
	if (!p->is_loaded && file_has("/proc/sys/kernel/modules_disabled", "1"))
		obstacle(p, "loading any module",
			 "kernel.modules_disabled is set until the next boot");
	if (file_has("/sys/kernel/debug/kprobes/enabled", "0"))
		obstacle(p, "kprobes are switched off",
			 "echo 1 >/sys/kernel/debug/kprobes/enabled");
}

static void examine_helper(void)
{
	char *path = control_helper_path();
	const char *helper = *path ? path : "/usr/sbin/probectl";

	if (access(helper, X_OK))
		print_row("no", "the helper is installed", " copy probectl to ", helper);
	else
		print_row("yes", "the helper is installed", " ", helper);
	free(path);
}

static void examine_debuginfo(struct finder *finder)
{
	struct refusal why;
	const struct target *kernel = finder_kernel(finder, &why);
	const struct debuginfo *info = kernel ? kernel->info : NULL;

	if (info && info->ops->units_of_file) {
		print_row("yes", "source lines and locals, here", " ", info->path);
		return;
	}
	print_row("no", "source lines and locals, here", " ",
		  kernel ? kernel->missing ?: "no vmlinux or index was found" : why.detail);
	print_row("", "", " ",
		  "install the vmlinux or its index, or use probectl -k VMLINUX -D on a host");
}

static void examine_system(struct patient *p)
{
	putchar('\n');
	if (p->is_loaded)
		print_row("yes", "probes.ko is loaded", "", "");
	else if (control_is_loaded())
		print_row("yes", "probes.ko is loaded", " ", "only root can use it");
	else
		print_row("no", "probes.ko is loaded", " ", "modprobe probes, or insmod probes.ko");
	examine_helper();
	p->options->finder.live = true;
	examine_debuginfo(&p->options->finder);
}

static void conclude(const struct patient *p)
{
	if (p->advice.len)
		printf("\nThese options would give the rest:\n\n%s", p->advice_buffer);
	if (p->is_fit)
		puts("\nProbes on source lines can run on this kernel.");
	else if (p->config || p->is_loaded)
		puts("\nProbes on source lines cannot run on this kernel.");
	else
		puts("\nLoad probes.ko and ask again, or name the kernel's config: probectl doctor CONFIG");
}

int command_doctor(struct options *options)
{
	struct patient p = { options, .is_running = !options->specs.count, .is_fit = true };

	if (options->specs.count > 1)
		errx(EXIT_USAGE, "doctor takes one config");
	p.advice = text_in(p.advice_buffer, sizeof(p.advice_buffer));
	p.is_loaded = p.is_running && control_is_usable();
	find_config(&p, p.is_running ? NULL : *options->specs.items);
	array_for_each(feature, features, ARRAY_SIZE(features))
		examine_feature(&p, feature);
	examine_locks(&p);
	if (p.is_running)
		examine_system(&p);
	conclude(&p);
	map_free(&p.values);
	free(p.config);
	return p.is_fit ? EXIT_SUCCESS : EXIT_FAILURE;
}
