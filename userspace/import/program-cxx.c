// SPDX-License-Identifier: GPL-2.0
/* A program's C++ names, as people write them. */
#include <libiberty/demangle.h>

#include "import/program.h"

#define MOST_NAME 4096

static void append_piece(const char *piece, size_t len, void *text)
{
	text_span(text, span_between(piece, piece + len));
}

static bool demangle(const char *name, bool parameters, char buffer[MOST_NAME])
{
	struct text text = text_in(buffer, MOST_NAME);
	int style = DMGL_ANSI | (parameters ? DMGL_PARAMS | DMGL_RET_DROP : 0);

	return name[0] == '_' && name[1] == 'Z' &&
	       cplus_demangle_v3_callback(name, style, append_piece, &text) &&
	       !text_overflowed(&text);
}

const char *demangled(struct arena *arena, const char *name, bool parameters)
{
	char buffer[MOST_NAME];

	return demangle(name, parameters, buffer) ? arena_string(arena, span_of(buffer)) : name;
}

/* Leaves out what people do not type, or not in one way: blanks, const, tags. */
static struct span plain_spelling(struct span name, char buffer[MOST_NAME])
{
	struct text out = text_in(buffer, MOST_NAME);
	const char *end = name.p + name.len;

	for (const char *p = name.p; p < end;) {
		struct span word = { p, 0 }, rest = span_between(p, end);

		while (word.len < rest.len && (isalnum((u8)p[word.len]) || p[word.len] == '_'))
			word.len++;
		if (span_starts(rest, "[abi:") || span_starts(rest, "[clone ")) {
			while (p < end && *p++ != ']')
				;
			continue;
		}
		word.len = word.len ?: 1;
		p += word.len;
		if (!span_is(word, " ") && !span_is(word, "const") &&
		    !(span_is(word, "void") && p < end && *p == ')'))
			text_span(&out, word);
	}
	return span_of(buffer);
}

/* "b::f" also names "a::b::f", and "f" every "f<T>". */
static bool names_cxx(struct span wanted, bool is_glob, const char *name)
{
	unsigned int depth = 0;

	for (const char *p = name; *p; p++) {
		struct span tail;

		depth += (*p == '<' || *p == '(') - (depth && (*p == '>' || *p == ')'));
		if (p != name && (depth || p[-1] != ':' || *p == ':'))
			continue;
		tail = span_of(p);
		if (is_glob ? glob_matches(wanted, tail) : span_equal(wanted, tail))
			return true;
		if (tail.len > wanted.len && p[wanted.len] == '<' && span_ends(tail, ">") &&
		    !memcmp(p, wanted.p, wanted.len) && !strstr(p, ">::") &&
		    !span_ends(wanted, "operator<"))
			return true;
	}
	return false;
}

void program_find_cxx(struct target *target, struct span written, struct symbol_list *out)
{
	char buffer[MOST_NAME], name[MOST_NAME], plain[MOST_NAME];
	struct span wanted = plain_spelling(written, buffer);
	bool parameters = span_ends(wanted, ")") && !span_ends(wanted, "operator()");
	bool is_glob = span_is_glob(wanted) && !strpbrk(buffer, "(<") &&
		       !strstr(buffer, "operator");

	vector_for_each(symbol, &target->symbols) {
		/* A thunk goes on to the function, which would count the call again. */
		if (symbol->kind > SYMBOL_IFUNC || !strncmp(symbol->name, "_ZT", 3) ||
		    !demangle(symbol->name, parameters, name) || symbol_is_fragment(symbol->name))
			continue;
		if (names_cxx(wanted, is_glob, plain_spelling(span_of(name), plain).p))
			vector_add(out, symbol);
	}
}
