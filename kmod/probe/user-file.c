// SPDX-License-Identifier: GPL-2.0
/* Programs' files, as the writer of the spec sees them. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/namei.h>

#include "../compat/fs.h"
#include "private.h"

void folders_release(struct folders *folders)
{
	path_put(&folders->root);
	path_put(&folders->cwd);
	kfree(folders->cwd_name);
	*folders = (struct folders){};
}

/* They are kept since a last line is armed at close, when an exiting task has none. */
int folders_take(struct folders *folders)
{
	char *room = __getname(), *name;
	bool has_name;

	if (!room)
		return -ENOMEM;
	folders_release(folders);
	get_fs_root(current->fs, &folders->root);
	get_fs_pwd(current->fs, &folders->cwd);
	name = d_path(&folders->cwd, room, PATH_MAX);
	has_name = !IS_ERR(name) && *name == '/';
	if (has_name)
		folders->cwd_name = kstrdup(name[1] ? name : "", GFP_KERNEL);
	__putname(room);
	return has_name && !folders->cwd_name ? -ENOMEM : 0;
}

static struct user_file *named(const struct folders *folders, struct span path)
{
	const char *folder = *path.p == '/' ? "" : folders->cwd_name ?: "(unreachable)";
	size_t size = strlen(folder) + path.len + 2;
	struct user_file *file = kzalloc(struct_size(file, name, size), GFP_KERNEL);
	const char *slash = *path.p == '/' ? "" : "/";

	if (!file)
		return NULL;
	while (span_starts(path, "./"))
		path = span_between(path.p + 2, path.p + path.len);
	kref_init(&file->users);
	xa_init(&file->hooks);
	snprintf(file->name, size, "%s%s%.*s", folder, slash, SPAN_ARGS(path));
	return file;
}

static struct user_file *find(struct list_head *files, const char *name)
{
	struct user_file *file;

	list_for_each_entry(file, files, link)
		if (!strcmp(file->name, name))
			return file;
	return NULL;
}

/* By its path first: really opening a device or a pipe would do something. */
static int open_program(struct user_file *file, const struct path *root)
{
	struct file *found = open_under(root, file->name, O_PATH), *opened = ERR_PTR(-ENOEXEC);

	if (IS_ERR(found))
		return PTR_ERR(found);
	if (d_is_reg(found->f_path.dentry))
		opened = dentry_open(&found->f_path, O_RDONLY | O_LARGEFILE, current_cred());
	fput(found);
	if (IS_ERR(opened))
		return PTR_ERR(opened);
	file->file = opened;
	file->inode = d_real_inode(opened->f_path.dentry);
	file->size = i_size_read(file->inode);
	/* So that the write knows which of the events in this file are outdated. */
	if (IS_ENABLED(CONFIG_UPROBES))
		user_hooks_verify(file->inode);
	return file_build_id(opened, &file->build);
}

int user_file_open(struct list_head *files, const struct folders *folders, struct span path)
{
	struct user_file *file = named(folders, path);

	if (!file)
		return -ENOMEM;
	if (find(files, file->name)) {
		kfree(file);
		return 0;
	}
	file->err = folders->root.dentry ? open_program(file, &folders->root) : -ENOENT;
	list_add(&file->link, files);
	return 0;
}

int place_in_file(struct place *place, struct list_head *files, const struct folders *folders,
		  const struct spec_point *point, struct refusal *why)
{
	struct user_file *wanted = named(folders, point->path), *file;

	if (!wanted)
		return out_of_memory(why);
	file = find(files, wanted->name);
	kfree(wanted);
	if (!file || file->err == -ENOMEM)
		return out_of_memory(why);
	if (file->err == -ENOEXEC)
		return refusef(why, ERR_BAD_FILE, point->path.p,
			       "%s is no program for this machine", file->name);
	if (file->err)
		return refusef(why, ERR_NO_FILE, point->path.p, "%s: %pe", file->name,
			       ERR_PTR(file->err));
	if (max(point->offset, point->semaphore) >= file->size)
		return refusef(why, ERR_BAD_POINT, point->whole.p, "%s is only 0x%llx bytes long",
			       file->name, file->size);
	if (point->offset % ARCH_USER_INSTRUCTION_ALIGN)
		return refuse(why, ERR_NOT_BOUNDARY, point->whole.p);
	kref_get(&file->users);
	place->file = file;
	place->offset = point->offset;
	place->semaphore = point->semaphore;
	return 0;
}

bool user_file_is_replaced(const struct user_file *file)
{
	struct dentry *dentry = file->file->f_path.dentry;

	return d_unlinked(dentry) || d_real_inode(dentry) != file->inode;
}

static void release(struct kref *users)
{
	struct user_file *file = container_of(users, struct user_file, users);

	/* This defers its I/O, so the registry's lock may be held. */
	if (file->file)
		fput(file->file);
	kfree(file);
}

void user_file_put(struct user_file *file)
{
	if (file)
		kref_put(&file->users, release);
}
