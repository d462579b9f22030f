// SPDX-License-Identifier: GPL-2.0
#include "cmd/session.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/common.h"
#include "control.h"
#include "util/file.h"
#include "util/memory-limit.h"

/* As a shell has them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL 128

static sigset_t first_mask;

/* It polls rather than reads, so that a probe on reading sees only the command. */
[[noreturn]] static void be_child(char **command, int gate)
{
	struct pollfd wait = { gate, POLLIN };
	int cause;

	sigprocmask(SIG_SETMASK, &first_mask, NULL);
	if (TEMP_FAILURE_RETRY(poll(&wait, 1, -1)) < 0 || !(wait.revents & POLLIN))
		_exit(EXIT_FAILURE);
	execvp(*command, command);
	cause = errno;
	warn("cannot run %s", *command);
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* Before the session file is open: a child that held it would keep the probes alive. */
static void start_child(struct session *session)
{
	int gate[2];

	fflush(NULL);
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(gate, O_CLOEXEC))
		err(EXIT_FAILURE, "pipe");
	memory_limit_lift();
	session->child = fork();
	if (session->child < 0)
		err(EXIT_FAILURE, "fork");
	close(gate[!session->child]);
	if (!session->child)
		be_child(session->options->command, gate[0]);
	memory_limit_apply();
	session->gate = gate[1];
}

static void limit_to(struct session *session, unsigned int pid)
{
	char line[32];

	snprintf(line, sizeof(line), "follow %u\n", pid);
	if (!control_write(session->fd, span_of(line)))
		exit(EXIT_FAILURE);
}

void session_begin(struct session *session, struct options *options)
{
	static unsigned int count;

	*session = (struct session){ options, .signals = -1, .gate = -1 };
	if (!count++)
		sigprocmask(SIG_BLOCK, NULL, &first_mask);
	snprintf(session->group, sizeof(session->group), "trace_%d", getpid());
	options->finder.live = true;
	if (options->command)
		start_child(session);
	session->fd = control_open(CONTROL_SESSION, O_RDWR | O_NONBLOCK);
	if (options->pid || (session->child && !options->everything))
		limit_to(session, options->pid ?: session->child);
	if (count == 1)
		options_enter_namespace(options);
}

/* From when probes can be seen, a signal ends the run in good order. */
static void catch_signals(struct session *session)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	session->signals = signalfd(session->signals, &set, SFD_CLOEXEC);
	if (session->signals < 0)
		err(EXIT_FAILURE, "signalfd");
}

bool session_arm(struct session *session, struct span specs)
{
	catch_signals(session);
	session->is_broken = !control_write(session->fd, specs);
	return !session->is_broken;
}

/* True if the run is over. */
static bool take_signal(struct session *session)
{
	struct signalfd_siginfo info;
	int status;

	if (read(session->signals, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo != SIGCHLD) {
		/* The terminal has told the command already. */
		if (session->child && info.ssi_code != SI_KERNEL)
			kill(session->child, (int)info.ssi_signo);
		session->status = session->child ? EXIT_SIGNAL + (int)info.ssi_signo : 0;
		session->was_interrupted = true;
		return true;
	}
	if (!session->child || waitpid(session->child, &status, WNOHANG) <= 0)
		return false;
	session->child = 0;
	session->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL + WTERMSIG(status);
	return true;
}

/* Output is flushed once for all that was there, so a slow trickle shows at once. */
static bool read_some(struct session *session)
{
	enum stream_state state = stream_read(&session->stream, session->fd);

	if (fflush(NULL)) {
		warn("cannot write the trace");
		state = STREAM_BROKEN;
	}
	session->is_broken |= state == STREAM_BROKEN || state == STREAM_ENDED;
	return state == STREAM_MORE;
}

static void watch(struct session *session)
{
	unsigned int pid = session->options->pid;
	struct pollfd files[] = {
		{ session->fd, POLLIN },
		{ session->signals, POLLIN },
		{ pid && !session->child ? (int)syscall(SYS_pidfd_open, pid, 0) : -1, POLLIN },
	};

	while (!session->is_broken && !files[2].revents &&
	       (session->child || !session->stream.consumer->has_enough)) {
		if (TEMP_FAILURE_RETRY(poll(files, ARRAY_SIZE(files), -1)) < 0)
			err(EXIT_FAILURE, "poll");
		if (files[0].revents)
			read_some(session);
		if (files[1].revents && take_signal(session))
			break;
	}
	if (files[2].fd >= 0)
		close(files[2].fd);
}

static bool is_ours(const struct session *session, const char *line)
{
	size_t len = strlen(session->group);

	return !strncmp(line, session->group, len) && line[len] == '/';
}

void session_run(struct session *session, struct consumer *consumer)
{
	session->stream = (struct stream){ .name = "/proc/probes.d/session", .consumer = consumer };
	if (session->child && write(session->gate, "", 1) != 1)
		err(EXIT_FAILURE, "cannot start %s", *session->options->command);
	watch(session);
	/* Or a busy probe would never let the rest run dry. */
	session->is_broken |= !control_write(session->fd, span_of("control pause\n"));
	while (!session->is_broken && read_some(session))
		;
}

/* A table's heading starts with its event; rows start with a number, a bracket or a key. */
static bool is_heading(const char *line)
{
	return line[strcspn(line, "/= ")] == '/';
}

char *session_tables(const struct session *session)
{
	char *tables = control_read(CONTROL_TABLES), *rest = tables, *line, *ours;
	bool inside = false;
	size_t size;
	FILE *out = text_stream(&ours, &size);

	while ((line = next_line(&rest))) {
		if (is_heading(line))
			inside = is_ours(session, line);
		if (inside)
			fprintf(out, "%s\n",
				line + (is_heading(line) ? strlen(session->group) + 1 : 0));
	}
	fclose(out);
	free(tables);
	return ours;
}

int session_end(struct session *session)
{
	close(session->fd);
	if (session->signals >= 0)
		close(session->signals);
	if (session->gate >= 0)
		close(session->gate);
	if (session->stream.lost)
		warnx("%llu records were lost; narrow the probes, or write buffer_kb N to /proc/probes.d/control",
		      session->stream.lost);
	stream_warn_of_losses(&session->stream, session->expects_skips ? "skipped" : "");
	stream_free(&session->stream);
	return session->is_broken ? EXIT_FAILURE : session->status;
}
