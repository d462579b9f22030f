// SPDX-License-Identifier: GPL-2.0
#include "cmd/program.h"

#include <err.h>
#include <limits.h>

#include "import/program.h"
#include "import/sdt.h"
#include "util/file.h"

#define WRITER_ROOT 3
#define WRITER_FOLDER 4

void program_join_writer(void)
{
	if (program_change_root(WRITER_ROOT, WRITER_FOLDER))
		err(EXIT_FAILURE, "cannot enter the writer's folders");
}

/*
 * Only a relative path's folder is resolved. The link from libx.so.1 to this
 * version stays, and so does /proc/PID/root, which has no name here.
 */
static int make_absolute(struct span path, char absolute[PATH_MAX], struct refusal *why)
{
	char given[PATH_MAX], folder[PATH_MAX];
	int len = snprintf(absolute, PATH_MAX, "%.*s", SPAN_ARGS(path));
	const char *base = path.p + (path_base(absolute) - absolute);

	if (len < PATH_MAX && *absolute != '/') {
		snprintf(given, sizeof(given), "./%.*s", (int)(base - path.p), path.p);
		if (!realpath(given, folder))
			return refusef(why, ERR_NO_FILE, NULL, "%s: %s", absolute, strerror(errno));
		len = snprintf(absolute, PATH_MAX, "%s/%.*s", folder[1] ? folder : "",
			       SPAN_ARGS(span_between(base, path.p + path.len)));
	}
	if (len >= PATH_MAX)
		return refusef(why, ERR_NO_FILE, NULL, "%s", strerror(ENAMETOOLONG));
	for (const char *c = absolute; *c; c++) {
		if (iscntrl((u8)*c) || *c == '"' || *c == '\\') {
			refusef(why, ERR_BAD_FILE, NULL,
				"its path has a quote, a backslash or a control character");
			return refusal_advise(why, "name it through a symbolic link");
		}
	}
	return 0;
}

struct target *program_target(struct options *options, struct span path, struct refusal *why)
{
	char absolute[PATH_MAX];

	if (make_absolute(path, absolute, why))
		return NULL;
	return program_open(absolute, options->finder.debuginfo, why);
}

struct span program_path(const struct options *options, const struct spec_point *point)
{
	if (point->path.len || point->module.len || !options->program)
		return point->path;
	return span_of(options->program);
}

static int check_uretprobes(struct target *target, const struct spec *spec,
			    const struct site_list *sites, struct refusal *why)
{
	vector_for_each(site, sites) {
		const char *reason = site->skipped ? NULL :
						     program_check_uretprobe(target, site->address);

		if (reason) {
			refusef(why, ERR_WOULD_BREAK, spec->point.whole.p, "%s", reason);
			return refusal_advise(
				why,
				"leave out --tracefs: the module leaves return addresses alone");
		}
	}
	return 0;
}

static int define_sites(const struct defining *d, struct target *target, const struct spec *spec)
{
	struct resolution r = { target, spec, .taken_names = d->taken_names };
	struct site_options options = d->options->sites;
	int err;

	options.symbols_only = spec->kprobe_form && !spec_needs_debuginfo(spec);
	err = program_sites(target, &spec->point, spec->is_return, &options, &r.sites, d->why);
	if (!err && spec->is_return && d->options->tracefs)
		err = check_uretprobes(target, spec, &r.sites, d->why);
	err = err ?: resolution_print(&r, d->out, d->why);
	free(r.sites.items);
	return err;
}

/* x86 can probe a 32-bit program, and any kernel a file of bare code. */
static int refuse_file(const struct defining *d, const struct spec *spec)
{
	struct refusal *why = d->why;

	why->at = spec->point.whole.p;
	if (why->cause == ERR_BAD_FILE && d->options->finder.live &&
	    spec->point.kind == POINT_ADDRESS && !spec_needs_debuginfo(spec) &&
	    (strstr(why->detail, "not an ELF") || strstr(why->detail, "not for x86-64")))
		why->cause = ERR_NO_DEBUGINFO;
	return refusal_errno(why);
}

static int define_in_program(const struct defining *d, struct spec *spec)
{
	struct spec_point *point = &spec->point;
	struct target *target;

	point->path = program_path(d->options, point);
	if (!point->path.len || point->kind == POINT_CACHED)
		return define_cached(d, spec);
	target = program_target(d->options, point->path, d->why);
	if (!target)
		return refuse_file(d, spec);
	if (d->options->finder.live && target->arch != arch_native()) {
		refusef(d->why, ERR_WOULD_BREAK, point->whole.p,
			"%s is %s code, which uprobes on %s cannot probe", target->name,
			target->arch->name, arch_native()->name);
		return refusal_advise(d->why, "probe the kernel's side of its system calls");
	}
	if (point->kind == POINT_MARKER)
		return define_markers(d, target, spec);
	return define_sites(d, target, spec);
}

/* A spec can make several events, and prints all of them or none. */
int define_program(const struct defining *d, struct spec *spec)
{
	struct defining held = *d;
	char *lines = NULL;
	size_t size = 0;
	int err;

	held.out = text_stream(&lines, &size);
	err = define_in_program(&held, spec);
	fclose(held.out);
	if (!err)
		fwrite(lines, 1, size, d->out);
	free(lines);
	return err;
}

void program_list_names(struct target *target, bool markers, struct name_list *out)
{
	struct arena *arena = &program_of(target)->arena;
	struct marker_list all = {};

	if (!markers) {
		vector_for_each(symbol, &target->symbols)
			if (symbol->kind <= SYMBOL_IFUNC)
				vector_add(out, demangled(arena, symbol->name, false));
		return;
	}
	sdt_markers(target, &all);
	vector_for_each(marker, &all)
		if (marker == all.items || !markers_are_same(marker, marker - 1))
			vector_add(out, arena_printf(arena, "%%sdt_%s:%s", marker->provider,
						     marker->name));
	free(all.items);
}
