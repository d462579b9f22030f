// SPDX-License-Identifier: GPL-2.0
/*
 * Running probectl. The kernel's call has no time limit, so a worker makes it
 * and the writer waits for the worker. Either may be the last to hold the run.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/namei.h>
#include <linux/sched/signal.h>
#include <linux/umh.h>

#include "../compat/fs.h"
#include "../hit/budget.h"
#include "private.h"

#define COMPLAINT_MOST 200

static char helper[256] = "/usr/sbin/probectl";
module_param_string(helper, helper, sizeof(helper), 0600);
MODULE_PARM_DESC(helper, "the path of probectl");

static unsigned int helper_timeout = 60;
module_param(helper_timeout, uint, 0600);
MODULE_PARM_DESC(helper_timeout, "the seconds that probectl may take for one write");

/* Under the lock of the module's parameters, as those two are. */
static char *debuginfo;

static struct workqueue_struct *runs;

enum {
	QUESTIONS,
	ANSWER,
	COMPLAINTS,
	WRITER_ROOT,
	WRITER_FOLDER,
	DESCRIPTORS
};

struct run {
	struct kref users;
	struct work_struct work;
	struct completion done;
	struct file *files[DESCRIPTORS];
	struct mutex lock; /* the next two */
	struct pid *pid;
	bool abandoned;
	bool started;
	int status;
	char *debuginfo;
	char *argv[6];
	char path[sizeof(helper)];
};

/* The answer is in memory that is not the helper's own, where the OOM killer would not look. */
static unsigned long longest_answer(void)
{
	return min_t(u64, SZ_64M, (u64)totalram_pages() * PAGE_SIZE / 16);
}

static void release_run(struct kref *users)
{
	struct run *run = container_of(users, struct run, users);
	unsigned int fd;

	for (fd = 0; fd < DESCRIPTORS; fd++)
		if (!IS_ERR_OR_NULL(run->files[fd]))
			fput(run->files[fd]);
	put_pid(run->pid);
	kfree(run->debuginfo);
	kfree(run);
}

/* In the new process, which has no descriptors yet. */
static int set_up_child(struct subprocess_info *info, struct cred *cred)
{
	struct run *run = info->data;
	unsigned int i;
	int err = 0;

	for (i = 0; i < DESCRIPTORS && run->files[i]; i++) {
		int fd = get_unused_fd_flags(0);

		if (fd < 0)
			return fd;
		fd_install(fd, get_file(run->files[i]));
	}
	current->signal->rlim[RLIMIT_FSIZE] = (struct rlimit){ longest_answer(), longest_answer() };
	current->signal->rlim[RLIMIT_CORE] = (struct rlimit){ 0, 0 };
	mutex_lock(&run->lock);
	run->started = true;
	if (run->abandoned)
		err = -EINTR;
	else
		run->pid = get_pid(task_pid(current));
	mutex_unlock(&run->lock);
	return err;
}

static void call_helper(struct work_struct *work)
{
	static const char *const environment[] = { "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL=C",
						   NULL };
	struct run *run = container_of(work, struct run, work);
	struct subprocess_info *info = call_usermodehelper_setup(run->path, run->argv,
								 (char **)environment, GFP_KERNEL,
								 set_up_child, NULL, run);

	/* No signal reaches a worker, but this keeps a long wait from being reported as a hang. */
	run->status = info ? call_usermodehelper_exec(info, UMH_WAIT_PROC | UMH_KILLABLE) : -ENOMEM;
	complete(&run->done);
	kref_put(&run->users, release_run);
}

static bool open_files(struct run *run, struct file *questions, const struct folders *folders)
{
	unsigned int fd;

	run->files[QUESTIONS] = get_file(questions);
	run->files[ANSWER] = memory_file();
	run->files[COMPLAINTS] = memory_file();
	if (folders) {
		run->files[WRITER_ROOT] = dentry_open(&folders->root, O_PATH, current_cred());
		run->files[WRITER_FOLDER] = dentry_open(&folders->cwd, O_PATH, current_cred());
	}
	for (fd = 0; fd < DESCRIPTORS; fd++)
		if (IS_ERR(run->files[fd]))
			return false;
	return true;
}

static struct run *prepare(struct file *questions, const struct folders *folders,
			   unsigned long *timeout)
{
	struct run *run = kzalloc(sizeof(*run), GFP_KERNEL);
	bool has_debuginfo;
	char **arg;

	if (!run)
		return NULL;
	kref_init(&run->users);
	INIT_WORK(&run->work, call_helper);
	init_completion(&run->done);
	mutex_init(&run->lock);
	kernel_param_lock(THIS_MODULE);
	snprintf(run->path, sizeof(run->path), "%.*s", (int)strcspn(helper, "\n"), helper);
	has_debuginfo = debuginfo;
	run->debuginfo = kstrdup(debuginfo, GFP_KERNEL);
	*timeout = clamp(helper_timeout, 1U, 86400U) * (unsigned long)HZ;
	kernel_param_unlock(THIS_MODULE);
	arg = run->argv;
	*arg++ = run->path;
	*arg++ = "--answer";
	if (folders)
		*arg++ = "--writer";
	*arg++ = run->debuginfo ? "-k" : NULL;
	*arg = run->debuginfo;
	if (has_debuginfo == !!run->debuginfo && open_files(run, questions, folders))
		return run;
	kref_put(&run->users, release_run);
	return NULL;
}

static void abandon(struct run *run)
{
	mutex_lock(&run->lock);
	run->abandoned = true;
	if (run->pid)
		kill_pid(run->pid, SIGKILL, 1);
	mutex_unlock(&run->lock);
}

static int refuse_status(struct run *run, struct refusal *why)
{
	char complaint[COMPLAINT_MOST] = "";
	int signal = run->status & 0x7f;
	loff_t start = 0;

	if (run->status == -ENOMEM)
		return out_of_memory(why);
	if (run->status == HELPER_EXIT_NO_MEMORY << 8) {
		refusef(why, ERR_NO_MEMORY, NULL, "%s needs more than the system can spare",
			run->path);
		return refusal_advise(why, "narrow the spec, or resolve it on a host");
	}
	if (run->status < 0)
		return refusef(why, ERR_HELPER_MISSING, NULL, "%s: %pe", run->path,
			       ERR_PTR(run->status));
	if (!run->started)
		return refusef(why, ERR_HELPER_MISSING, NULL, "this kernel runs no helpers");
	if (signal == SIGXFSZ)
		return refusef(why, ERR_TOO_MANY, NULL, "%lu bytes of resolved specs",
			       longest_answer());
	kernel_read(run->files[COMPLAINTS], complaint, sizeof(complaint) - 1, &start);
	return refusef(why, ERR_HELPER_FAILED, NULL, "%s %d%s%s", signal ? "signal" : "exit status",
		       signal ?: run->status >> 8, *complaint ? ": " : "", strim(complaint));
}

static int read_answer(struct query *query, struct file *file)
{
	size_t size = min_t(loff_t, i_size_read(file_inode(file)), longest_answer());
	loff_t start = 0;

	query->answer = alloc_if_available(size + 1);
	if (!query->answer || kernel_read(file, query->answer, size, &start) != size)
		return out_of_memory(&query->failure);
	query->unread = span_between(query->answer, query->answer + size);
	return 0;
}

static int await(struct query *query, struct run *run, unsigned long timeout)
{
	long left = wait_for_completion_killable_timeout(&run->done, timeout);

	if (left <= 0) {
		abandon(run);
		return refuse(&query->failure, left ? ERR_INTERRUPTED : ERR_HELPER_TIMEOUT, NULL);
	}
	if (run->status || !run->started)
		return refuse_status(run, &query->failure);
	return read_answer(query, run->files[ANSWER]);
}

void query_run(struct query *query, const struct folders *folders)
{
	unsigned long timeout;
	struct run *run;

	if (!query->questions)
		return;
	run = prepare(query->questions, folders, &timeout);
	if (!run) {
		query->failed = out_of_memory(&query->failure);
		return;
	}
	kref_get(&run->users);
	queue_work(runs, &run->work);
	query->failed = await(query, run, timeout);
	kref_put(&run->users, release_run);
}

int query_add(struct query *query, struct span line)
{
	struct file *file = query->questions ?: memory_file();

	if (IS_ERR(file))
		return PTR_ERR(file);
	query->questions = file;
	if (kernel_write(file, line.p, line.len, &query->size) != line.len ||
	    kernel_write(file, "\n", 1, &query->size) != 1)
		return -ENOMEM;
	return 0;
}

void query_release(struct query *query)
{
	if (query->questions)
		fput(query->questions);
	kvfree(query->answer);
}

/* The helper does not run in the writer's folder. */
static int find_absolute(const char *name, char *room, char **absolute)
{
	struct path path;
	int err = current->fs ? kern_path(name, LOOKUP_FOLLOW, &path) : -ENOENT;

	if (err)
		return err;
	if (*name != '/')
		name = d_path(&path, room, PATH_MAX);
	path_put(&path);
	if (IS_ERR(name))
		return PTR_ERR(name);
	*absolute = kstrdup(name, GFP_KERNEL);
	return *absolute ? 0 : -ENOMEM;
}

int helper_set_debuginfo(struct span path, struct refusal *why)
{
	char *name = span_duplicate(path), *room = __getname(), *absolute = NULL;
	int err = 0;

	if (path.len)
		err = name && room ? find_absolute(name, room, &absolute) : -ENOMEM;
	if (room)
		__putname(room);
	kfree(name);
	if (err == -ENOMEM)
		return out_of_memory(why);
	if (err)
		return refusef(why, ERR_NO_FILE, path.p, "%.*s: %pe", SPAN_ARGS(path),
			       ERR_PTR(err));
	kernel_param_lock(THIS_MODULE);
	swap(debuginfo, absolute);
	kernel_param_unlock(THIS_MODULE);
	kfree(absolute);
	return 0;
}

void helper_print_settings(struct text *out)
{
	kernel_param_lock(THIS_MODULE);
	text_string(out, "debuginfo ");
	text_printable(out, span_of(debuginfo ?: "-"));
	text_char(out, '\n');
	kernel_param_unlock(THIS_MODULE);
}

int __init helper_init(void)
{
	runs = alloc_workqueue("probectl", WQ_UNBOUND, 0);
	return runs ? 0 : -ENOMEM;
}

/* It waits for helpers that were killed to die. */
void helper_exit(void)
{
	destroy_workqueue(runs);
	kfree(debuginfo);
}
