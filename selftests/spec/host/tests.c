// SPDX-License-Identifier: GPL-2.0
/* The parser's tests, in TAP. Run it in the folder that has the tables. */
#include <err.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "check.h"

#define MOST_REPORTS 8

static unsigned int failures, checks;
static char built[4 * SPEC_MAX_LINE];

static __printf(2, 3) void expect(bool ok, const char *fmt, ...)
{
	va_list ap;

	checks++;
	if (ok || failures++ >= MOST_REPORTS)
		return;
	va_start(ap, fmt);
	fputs("# ", stdout);
	vprintf(fmt, ap);
	putchar('\n');
	va_end(ap);
}

/* A row is two columns, with tabs between; "//" starts a line of comment. */
static void for_each_row(const char *path, void (*check)(char *, char *))
{
	FILE *file = fopen(path, "r");
	char row[1024], *right;

	if (!file)
		err(1, "%s", path);
	while (fgets(row, sizeof(row), file)) {
		row[strcspn(row, "\n")] = '\0';
		if (!row[0] || !strncmp(row, "//", 2))
			continue;
		right = strchr(row, '\t');
		if (!right)
			errx(1, "%s: no tab in: %s", path, row);
		*right++ = '\0';
		check(row, right + strspn(right, "\t"));
	}
	fclose(file);
}

static void expect_meaning(const char *line, const char *meaning)
{
	struct outcome got = parse_alone(span_of(line));

	expect(!strcmp(got.meaning, meaning), "%s\n#   is  %s\n#   not %s", line, got.meaning,
	       meaning);
}

static void expect_properties(const char *line)
{
	const char *broken = broken_property(span_of(line));

	expect(!broken, "%s\n#   is %s", line, broken);
}

static void expect_refusal(struct span line, const char *cause, size_t column)
{
	struct outcome got = parse_alone(line);

	expect(got.err && !strcmp(refusal_id(got.cause), cause) && got.column == column,
	       "%.200s: not %s at %zu but %s at %zu", line.p, cause, column,
	       got.err ? refusal_id(got.cause) : got.meaning, got.column);
}

static void check_good(char *line, char *meaning)
{
	expect_meaning(line, meaning);
	expect_properties(line);
}

static void good_lines_mean_what_they_say(void)
{
	for_each_row("good.txt", check_good);
}

static void check_bad(char *cause, char *line)
{
	char *caret = strchr(line, '^');

	memmove(caret, caret + 1, strlen(caret));
	expect_refusal(span_of(line), cause, caret - line);
	expect_properties(line);
}

static void bad_lines_get_a_caret_at_the_fault(void)
{
	for_each_row("bad.txt", check_bad);
}

static void check_saved(char *line, char *meaning)
{
	static const char *const around[][2] = {
		{ "", "\r" },	{ "\xef\xbb\xbf", "" }, { "\xef\xbb\xbf\t", " \r" },
		{ " \t ", "" }, { "", "\t \t" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(around); i++) {
		sprintf(built, "%s%s%s", around[i][0], line, around[i][1]);
		expect_meaning(built, meaning);
	}
	if (line[0] == '#')
		return;
	sprintf(built, "%s\t# it's a \"comment \xc3\xa9\r", line);
	expect_meaning(built, meaning);
	/* Blanks in quotes, patterns and casts are part of the meaning. */
	if (strpbrk(line, "\";") || strstr(meaning, "cast:"))
		return;
	for (char *blank = line; (blank = strchr(blank, ' '));)
		*blank = '\t';
	expect_meaning(line, meaning);
}

static void saved_files_behave_like_clean_ones(void)
{
	for_each_row("good.txt", check_saved);
	expect_meaning("", "blank");
	expect_meaning("\xef\xbb\xbf \t\r", "blank");
}

#define BYTES(literal) ((struct span){ literal, sizeof(literal) - 1 })

static void foreign_bytes_are_named(void)
{
	expect_refusal(BYTES("\xff\xfev\0f\0s\0"), "UTF16", 0);
	expect_refusal(BYTES("\xfe\xff\0v\0f\0s"), "UTF16", 0);
	expect_refusal(BYTES("f a\0b"), "CONTROL_CHARACTER", 3);
	expect_refusal(BYTES("f \x1b[2J"), "CONTROL_CHARACTER", 2);
	expect_refusal(BYTES("f\rg"), "CONTROL_CHARACTER", 1);
	expect_refusal(BYTES("f\xc2\xa0x"), "NOT_ASCII", 1);
	expect_refusal(BYTES("f if a == \xe2\x80\x9cx\xe2\x80\x9d"), "NOT_ASCII", 10);
	expect_meaning("f if a == \"\xc3\xa9\"", "probe/f function(f) if (== a \"\xc3\xa9\")");
}

static struct span repeated(const char *head, const char *open, int count, const char *middle,
			    const char *close)
{
	struct text out = text_in(built, sizeof(built));

	text_string(&out, head);
	for (int i = 0; i < count; i++)
		text_string(&out, open);
	text_string(&out, middle);
	for (int i = 0; i < count; i++)
		text_string(&out, close);
	return span_of(built);
}

static void limits_hold_at_their_edges(void)
{
	static const struct {
		const char *head, *open, *middle, *close;
		int fits, too_many;
		const char *cause;
	} limits[] = {
		{ "f", " %ax", "", "", 128, 129, "TOO_MANY_ARGS" },
		{ "f do", " count", "", "", 16, 17, "TOO_MANY_ACTIONS" },
		{ "f do count(a", ",a", ")", "", 7, 8, "TOO_MANY_ACTIONS" },
		{ "", "e", "=f", "", 64, 65, "NAME_TOO_LONG" },
		{ "f ", "n", "=a", "", 64, 65, "NAME_TOO_LONG" },
		{ "f", " ", "a", "", 65534, 65535, "LINE_TOO_LONG" },
		{ "f ", "+0(", "%ax", ")", 39, 41, "TOO_DEEP" },
		{ "f ", "(", "a", ")", 39, 30000, "TOO_DEEP" },
		{ "f ", "{", "a", "}", 39, 30000, "TOO_DEEP" },
		{ "f if ", "!", "a", "", 39, 60000, "TOO_DEEP" },
		{ "f ", "*", "a", "", 39, 60000, "TOO_DEEP" },
		{ "f ", "(u8)", "a", "", 39, 15000, "TOO_DEEP" },
		{ "f a", "->b", "", "", 39, 20000, "TOO_DEEP" },
		{ "f a", ":u8", "", "", 39, 20000, "TOO_DEEP" },
		{ "f if a", "||a", "", "", 39, 20000, "TOO_DEEP" },
		{ "f if a", "?b :a", "", "", 39, 10000, "TOO_DEEP" },
		{ "f {a", ",a", "}", "", 4000, 4100, "TOO_COMPLEX" },
	};
	struct outcome got;

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		const typeof(*limits) *l = &limits[i];

		got = parse_alone(repeated(l->head, l->open, l->fits, l->middle, l->close));
		expect(!got.err, "%s", got.meaning);
		got = parse_alone(repeated(l->head, l->open, l->too_many, l->middle, l->close));
		expect(got.err == -E2BIG && !strcmp(refusal_id(got.cause), l->cause),
		       "not %s: %.500s", l->cause, got.meaning);
	}
}

static void a_refusal_shows_line_caret_cause_and_advice(void)
{
	const char *shown = parse_alone(span_of("f\ta=$arg0")).meaning, *caret;

	expect(span_starts(span_of(shown), "f a=$arg0\n    ^\nerror: not a number that fits") &&
		       strstr(shown, "\ntry: "),
	       "%s", shown);
	shown = parse_alone(repeated("f", " abcdefgh", 100, " $x", "")).meaning;
	caret = strchr(shown, '\n') + 1;
	expect(shown[strcspn(caret, "^")] == '$', "%s", shown);
}

static void printing_then_parsing_gives_the_same_spec(void)
{
	const unsigned int lines = 20000;
	unsigned int accepted = 0;

	for (unsigned int i = 0; i < lines; i++) {
		struct text out = text_in(built, sizeof(built));

		random_spec(&out);
		accepted += !parse_alone(span_of(built)).err;
		expect_properties(built);
	}
	expect(accepted > lines / 2, "only %u lines parsed", accepted);
}

static void random_word(char *word, const char *const *parts, int part_count)
{
	*word = '\0';
	for (long n = random() % 7; n; n--)
		strcat(word, parts[random() % part_count]);
}

static void globs_agree_with_fnmatch(void)
{
	static const char *const parts[] = { "a", "b", "*", "?", "[ab]", "[!a-b]", "\\*", "[]a]" };
	char glob[64], subject[64];

	for (int i = 0; i < 50000; i++) {
		random_word(glob, parts, ARRAY_SIZE(parts));
		random_word(subject, parts, 3);
		expect(glob_matches(span_of(glob), span_of(subject)) == !fnmatch(glob, subject, 0),
		       "%s on %s", glob, subject);
	}
}

static void errno_names_agree_with_libc(void)
{
	for (int number = 1; number <= EHWPOISON; number++) {
		const char *name = strerrorname_np(number);

		if (name)
			expect(errno_number(span_of(name)) == number &&
				       !strcmp(errno_name(number), name),
			       "%s", name);
	}
	expect(errno_number(span_of("EPROBE_DEFER")) == 517, "EPROBE_DEFER");
	expect(errno_number(span_of("ENOTSUPP")) == 524, "ENOTSUPP");
	expect(!errno_name(4095) && !errno_name(~0ULL), "unknown numbers");
}

#define TEST(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} tests[] = {
	TEST(good_lines_mean_what_they_say),
	TEST(bad_lines_get_a_caret_at_the_fault),
	TEST(saved_files_behave_like_clean_ones),
	TEST(foreign_bytes_are_named),
	TEST(limits_hold_at_their_edges),
	TEST(a_refusal_shows_line_caret_cause_and_advice),
	TEST(printing_then_parsing_gives_the_same_spec),
	TEST(globs_agree_with_fnmatch),
	TEST(errno_names_agree_with_libc),
};

int main(int argc, char **argv)
{
	bool failed = false;

	srandom(argc > 1 ? atoi(argv[1]) : 1);
	printf("TAP version 13\n1..%zu\n", ARRAY_SIZE(tests));
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		failures = 0;
		checks = 0;
		tests[i].run();
		failed |= failures || !checks;
		printf("%sok %zu %s\n", failures || !checks ? "not " : "", i + 1, tests[i].name);
	}
	return failed;
}
