/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_FS_H
#define PROBES_COMPAT_FS_H

#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/shmem_fs.h>

#ifndef HAVE_PDE_DATA
#define pde_data(inode) PDE_DATA(inode)
#endif

#ifndef HAVE_INODE_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifndef HAVE_INODE_CTIME
#define inode_get_ctime(inode) ((inode)->i_ctime)
#endif

static inline struct file *open_under(const struct path *root, const char *name, int flags)
{
#ifdef HAVE_OPEN_ROOT_PATH
	return file_open_root(root, name, flags, 0);
#else
	return file_open_root(root->dentry, root->mnt, name, flags, 0);
#endif
}

static inline struct file *memory_file(void)
{
#ifdef EMPTY_VMA_FLAGS
	return shmem_file_setup("probes", 0, mk_vma_flags(VMA_NORESERVE_BIT));
#else
	return shmem_file_setup("probes", 0, VM_NORESERVE);
#endif
}

/* Runs the next statement where a kernel thread can see files. */
#ifndef HAVE_INIT_FS_SCOPE
#define scoped_with_init_fs()
#endif

#endif
