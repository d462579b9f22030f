/* SPDX-License-Identifier: GPL-2.0 */
/* Every refusal: CAUSE(id, errno, the cause in words, what to try). */

/* Syntax. */
CAUSE(LINE_TOO_LONG, E2BIG, "the line is longer than 65536 bytes", "split it into several events")
CAUSE(CONTROL_CHARACTER, EINVAL, "the line has a control character",
      "save the file as plain UTF-8 text")
CAUSE(UTF16, EINVAL, "the text is UTF-16", "save the file as UTF-8")
CAUSE(NOT_ASCII, EINVAL, "a character that is not ASCII is outside quotes",
      "retype the quotes, dashes and blanks of pasted text")
CAUSE(OPEN_QUOTE, EINVAL, "the quote is not closed", "add the closing quote")
CAUSE(EXPECTED, EINVAL, "expected", "see the language's syntax in the manual")
CAUSE(UNEXPECTED, EINVAL, "unexpected text",
      "put a blank between ARGs, and brackets around a value that has blanks")
CAUSE(BAD_NUMBER, EINVAL, "not a number that fits", "write it in decimal, or in hex after 0x")
CAUSE(BAD_NAME, EINVAL, "not a valid name",
      "use letters, digits and _, and start with a letter or _")
CAUSE(NAME_TOO_LONG, E2BIG, "the name is longer than 64 characters", "shorten it")
CAUSE(NO_POINT, EINVAL, "no place to probe is given", "name a function, or SRC:LINE")
CAUSE(BAD_POINT, EINVAL, "not a place to probe",
      "FUNC, FUNC+OFFS, FUNC%return, FUNC:N, SRC:LINE or MOD:FUNC")
CAUSE(NO_LINE_NUMBER, EINVAL, "a source file needs a line", "SRC:LINE")
CAUSE(BAD_RANGE, EINVAL, "not a range of lines", "count lines from 1, and put the lower one first")
CAUSE(RETURN_NOT_ENTRY, EINVAL, "a return probe needs a function's entry",
      "leave out the offset or line")
CAUSE(BAD_MAXACTIVE, EINVAL, "MAXACTIVE must be from 1 to 4096", "leave it out")
CAUSE(BAD_BUILD_ID, EINVAL, "not a build id", "copy the line that probectl -D printed")
CAUSE(NO_VALUE, EINVAL, "expected a value", "a variable, %REG, $argN, @SYM or +OFFS(...)")
CAUSE(BAD_BUILTIN, EINVAL, "no such built-in value",
      "$retval $duration $comm $pid $tid $cpu $func $caller $context $argN $stackN $params $vars")
CAUSE(BAD_TYPE, EINVAL, "no such type",
      "u8-u64 s8-s64 x8-x64 char string ustring symbol symstr errno be16-be64 ipv4 ipv6 mac dev hex[LEN] %pd %pD bW@OFF/SIZE")
CAUSE(BAD_BITFIELD, EINVAL, "not a bitfield",
      "bWIDTH@OFFSET/SIZE, inside a SIZE of 8, 16, 32 or 64")
CAUSE(BAD_ARRAY, EINVAL, "not an array that can be read",
      "TYPE[N] with numbers or strings, and N from 1")
CAUSE(ARRAY_TOO_BIG, E2BIG, "too many elements", "at most 64, or 1024 bytes with hex[LEN]")
CAUSE(TOO_MANY_ARGS, E2BIG, "more than 128 ARGs", "split them between two events")
CAUSE(TOO_DEEP, E2BIG, "the expression nests more than 40 deep", "simplify it")
CAUSE(NO_STACK, E2BIG, "the expression nests too deeply for this kernel's stack", "simplify it")
CAUSE(TOO_COMPLEX, E2BIG, "the spec has too many terms", "split it into several events")
CAUSE(DUPLICATE_ARG, EINVAL, "two values have this name", "rename one")
CAUSE(MISPLACED_SET, EINVAL, "$params and $vars stand alone, as ARGs", "name a variable")
CAUSE(BAD_ACTION, EINVAL, "no such action", "print stack ustack count sum hist limit log freeze")
CAUSE(TOO_MANY_ACTIONS, E2BIG, "more than 16 actions, or 8 keys in one",
      "split them between two events")
CAUSE(ASSIGNMENT, EINVAL, "a condition cannot assign", "compare with ==")

/* Values, as the module compiles them. */
CAUSE(BAD_REGISTER, EINVAL, "no such register",
      "the names are those of kprobe_events, as /proc/probes.d/control lists")
CAUSE(NOT_AT_RETURN, EINVAL, "this value exists only at a return", "add %return to the function")
CAUSE(NOT_AT_ENTRY, EINVAL, "this value exists only at a function's entry",
      "name the variable, or its register here")
CAUSE(NOT_HERE, EINVAL, "this value cannot be used here", "leave it out")
CAUSE(NOT_NUMBER, EINVAL, "a number is needed here", "compare text with ==, != or ~")
CAUSE(NOT_TEXT, EINVAL, "text is needed here", "add :string to the value, and quote the constant")
CAUSE(NOT_MEMORY, EINVAL, "this value has no address", "leave out the &")
CAUSE(CONSTANT_TEST, EINVAL, "the types make this test constant",
      "add a type that can hold the constant")
CAUSE(RECORD_TOO_BIG, E2BIG, "the values do not fit in a record",
      "record fewer, or split them between two events")

/* Places and events, in the module. */
CAUSE(NO_SYMBOL, ENOENT, "no such symbol", "look it up in /proc/kallsyms")
CAUSE(AMBIGUOUS_SYMBOL, EINVAL, "several symbols have this name",
      "pick one with FUNC@SRC, MOD:SYM or its address")
CAUSE(UNSAFE_PLACE, EPERM, "this place is not safe to probe", "probe its caller")
CAUSE(NOT_BOUNDARY, EINVAL, "the offset is not at the start of an instruction",
      "take one from objdump -d, or name a line")
CAUSE(LOCKDOWN, EPERM, "the kernel is locked down", "boot without lockdown=confidentiality")
CAUSE(NOT_ROOT, EPERM, "only root may do this", "become root")
CAUSE(KERNEL_LACKS, EOPNOTSUPP, "this kernel was built without",
      "probectl doctor lists what it can do")
CAUSE(KERNEL_REFUSED, EINVAL, "the kernel refused the probe", "probe another place near it")
CAUSE(EVENT_EXISTS, EEXIST, "an event of this name has other fields or actions",
      "choose another name, or remove it with -:EVENT")
CAUSE(NO_EVENT, ENOENT, "no such event", "/proc/probes lists them")
CAUSE(NO_PROCESS, ENOENT, "no such process", "ps lists them")
CAUSE(EVENT_IN_USE, EBUSY, "another event times itself against this one", "remove that one too")
CAUSE(TOO_MANY, E2BIG, "past the limit of", "remove some, or narrow the spec")
CAUSE(NO_MEMORY, ENOMEM, "out of memory",
      "remove some events, or raise memory_kb in /proc/probes.d/control")
CAUSE(INTERRUPTED, EINTR, "the writer was killed", "write it again")
CAUSE(BAD_COMMAND, EINVAL, "not a command",
      "pause, resume or reset [GLOB]; buffer_kb or memory_kb N; overwrite or dump_on_oops on|off; debuginfo PATH")
CAUSE(BAD_SETTING, EINVAL, "not a value for this setting", "read /proc/probes.d/control")
CAUSE(HELPER_MISSING, ENOENT, "this spec needs probectl, which cannot be run",
      "install it, or resolve the spec on a host with probectl -k VMLINUX -D")
CAUSE(HELPER_TIMEOUT, ETIMEDOUT, "probectl did not answer in time",
      "raise /sys/module/probes/parameters/helper_timeout")
CAUSE(HELPER_FAILED, EIO, "probectl failed", "run probectl -v -D on the spec")

/* Files and debug information. */
CAUSE(NO_FILE, ENOENT, "cannot open the file", "check the path")
CAUSE(BAD_FILE, EINVAL, "the file cannot be used", "check the path")
CAUSE(WRONG_BUILD, ESTALE, "the debug information is for another build",
      "use the file that the running code was built with")
CAUSE(NO_DEBUGINFO, ENOENT, "no debug information",
      "install it, or write \"debuginfo PATH\" to /proc/probes.d/control")
CAUSE(NO_FUNCTION, ENOENT, "no such function", "probectl -F lists them")
CAUSE(NO_SOURCE, ENOENT, "no such source file", "check the path")
CAUSE(AMBIGUOUS_SOURCE, EINVAL, "several source files match", "give more of the path")
CAUSE(NO_LINE, ENOENT, "the line has no code", "probectl -L shows which have")
CAUSE(NO_VARIABLE, ENOENT, "no such variable here", "probectl -V lists them")
CAUSE(NO_MEMBER, ENOENT, "no such member", "check the struct's definition")
CAUSE(OPTIMIZED_OUT, ENOENT, "the compiler dropped this value here",
      "probectl -V --range shows where it is kept")
CAUSE(UNREADABLE, EOPNOTSUPP, "this value cannot be read correctly", "name a part of it")
CAUSE(WRONG_TYPE, EINVAL, "the value's type does not allow this", "probectl -V shows the types")
CAUSE(INLINED_RETURN, EINVAL, "the function is inlined, so it has no return",
      "probe its last line, or its caller's return")
CAUSE(NO_MARKER, ENOENT, "no such marker or cached definition",
      "probectl -x PATH -F '%*' lists markers")
CAUSE(IFUNC, EINVAL, "the function is an IFUNC, which picks its code at load",
      "probe the implementations")
CAUSE(WOULD_BREAK, EPERM, "a probe here would break the program", "probe another place")
CAUSE(NO_TYPE, ENOENT, "no such C type", "write it as the source does, as in (struct file *)")
CAUSE(NOT_IN_TRACEFS, EOPNOTSUPP, "tracefs cannot express", "leave it out, or leave out --tracefs")
