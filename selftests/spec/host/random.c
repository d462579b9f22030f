// SPDX-License-Identifier: GPL-2.0
/* Random lines, from a grammar in which <x> stands for one of rule x's forms. */
#include <stdlib.h>

#include "check.h"

#define DEEPEST 6

/* A rule's first form has no way back to the rule, so that a line can end. */
/* clang-format off */
static const char *const *const rules[128] = {
#define RULE(name, ...) [name] = (const char *const[]){ __VA_ARGS__, NULL }
	RULE('S', "<H><P><A><I><D>", "<R><M><f><A><I><D>", "<H><M><f>%return<A><I><D>"),
	RULE('H', "", "ev=", "grp:ev=", "p ", "p:ev ", "p:grp/ev ", "p:grp/ "),
	RULE('R', "r ", "r:ev ", "r10:grp/ev "),
	RULE('P', "<M><L>", "<M><L>", "0xffff0000", "/bin/x:0x10(0x20)", "/bin/x 0x0",
	     "./x %sdt_a:b", "/x sdt_a:b*", "/x %b", "%cached", "sdt_a:b"),
	RULE('M', "", "", "mod:", "r8169:", "8021q:", "a-b.ko:", "/m/x.ko.xz:",
	     "/bin/x:", "./x ", "\"/a b/x\":"),
	RULE('L', "<f>", "<f>+<n>", "<f>@<s>", "<f>+4@<s>", "<f>:3", "<f>:0-9", "<f>:*",
	     "<s>:12", "@<s>:7", "<f>;<p>", "<s>;<p>", "<f>@<s>:2"),
	RULE('f', "f", "vfs_*", "f.isra.0", "p", "r2", "f[ab]?", "\"r\"", "\"-\""),
	RULE('s', "a.c", "fs/a-b.h", "\"my dir/a.c\""),
	RULE('p', "x=*", "\"a = b\"", "f(a, b)*"),
	RULE('A', "", " <a><A>", " <a><A>"),
	RULE('a', "<v>", "<v>", "a=<v>", "len=(<E>)", "$params", "$vars"),
	RULE('I', "", " if <E>"),
	RULE('D', "", " do <d>", " do <d> <d>"),
	RULE('d', "print", "stack", "ustack", "count", "count(<k>)", "count(<k>, <k>)",
	     "sum(<E>)", "sum(<v>,<k>)", "hist(<v>,<k>)", "limit(9)", "log", "freeze"),
	RULE('k', "stack", "<v>", "<E>", "k=<v>"),
	RULE('E', "<v>", "<E> <o> <E>", "<E> <o> <E>", "<u><E>", "(<E>)",
	     "<E> ? <E> : <E>", "<n>", "\"t\\\"x\""),
	RULE('o', "+", "-", "*", "/", "%", "<<", ">>", "<", "<=", ">", ">=", "==", "!=",
	     "~", "&", "^", "|", "&&", "||"),
	RULE('u', "-", "!", "~"),
	RULE('v', "a", "<c>", "<r>", "<c>:<t>", "<r>:<t>", "(<E>):<t>", "{<v>,x=<v>}"),
	RULE('c', "b", "<c>->m", "<c>.m", "<c>[<n>]", "*<c>", "&<c>", "<c>@user",
	     "((struct s *)<r>)->m", "(u8)<c>", "(size_t)<c>"),
	RULE('r', "%di", "$arg2", "$stack", "$stack3", "@0x10", "@sym", "@sym-8",
	     "@mod:sym#2+4", "@+0x40", "+8(<E>)", "-u4(<r>)", "\\-5", "\\\"s\"",
	     "$retval", "$duration", "$comm", "$pid", "$context", "$entry(<v>)",
	     "$entry(<r>,<r>,12)", "$since(ev)", "$since(g/ev,<v>)",
	     "this_cpu_ptr(<r>)", "this_cpu_read(<r>)", "$optimized_out"),
	RULE('t', "u8", "s32", "x64", "string", "ustring", "string(8)", "b3@2/8",
	     "sb1@0/32", "u16[4]", "hex[6]", "hex[a]", "enum(s32,A=0,B=-1)", "%pd",
	     "errno", "be16", "dev", "u8:x32"),
	RULE('n', "0", "7", "0x1f", "017"),
};
/* clang-format on */

static void expand(struct text *out, const char *form, unsigned int depth)
{
	const char *const *forms;
	long count;

	for (; *form; form++) {
		if (form[0] != '<' || !isalpha(form[1])) {
			text_char(out, *form);
			continue;
		}
		forms = rules[(int)form[1]];
		for (count = 1; forms[count] && depth < DEEPEST; count++)
			;
		expand(out, forms[random() % count], depth + 1);
		form += 2;
	}
}

void random_spec(struct text *out)
{
	expand(out, "<S>", 0);
}
