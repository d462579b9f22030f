// SPDX-License-Identifier: GPL-2.0
/* fusefile FILE DIRECTORY: mounts a copy of FILE under any name. Stopping it hangs the mount. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define FILE_NODE 2
#define VALID_SECONDS 3600

static int device;
static const char *contents;
static size_t file_size;

static void send_reply(const struct fuse_in_header *request, int error, const void *data,
		       size_t size)
{
	struct fuse_out_header header = { sizeof(header) + size, -error, request->unique };
	struct iovec parts[] = { { &header, sizeof(header) }, { (void *)data, size } };

	if (writev(device, parts, 2) < 0 && errno != ENOENT)
		err(1, "reply");
}

static struct fuse_attr get_attributes(unsigned long node)
{
	return (struct fuse_attr){ .ino = node,
				   .size = file_size,
				   .nlink = 1,
				   .mode = (node == FILE_NODE ? S_IFREG : S_IFDIR) | 0755 };
}

static void serve_request(const struct fuse_in_header *request)
{
	struct fuse_init_out init = { FUSE_KERNEL_VERSION, 31, .max_write = 4096 };
	struct fuse_entry_out entry = { FILE_NODE, .entry_valid = VALID_SECONDS,
					.attr_valid = VALID_SECONDS,
					.attr = get_attributes(FILE_NODE) };
	struct fuse_attr_out attributes = { VALID_SECONDS,
					    .attr = get_attributes(request->nodeid) };
	const struct fuse_read_in *range = (const void *)(request + 1);
	struct fuse_open_out opened = {};
	size_t left;

	switch (request->opcode) {
	case FUSE_INIT:
		return send_reply(request, 0, &init, sizeof(init));
	case FUSE_LOOKUP:
		return send_reply(request, 0, &entry, sizeof(entry));
	case FUSE_GETATTR:
		return send_reply(request, 0, &attributes, sizeof(attributes));
	case FUSE_OPEN:
		return send_reply(request, 0, &opened, sizeof(opened));
	case FUSE_READ:
		left = range->offset < file_size ? file_size - range->offset : 0;
		return send_reply(request, 0, contents + range->offset,
				  range->size < left ? range->size : left);
	case FUSE_FLUSH:
	case FUSE_RELEASE:
		return send_reply(request, 0, NULL, 0);
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
		return;
	default:
		return send_reply(request, EOPNOTSUPP, NULL, 0);
	}
}

int main(int argc, char **argv)
{
	static struct fuse_in_header request[1024];
	int file = argc == 3 ? open(argv[1], O_RDONLY) : -1;
	char options[80];

	device = open("/dev/fuse", O_RDWR);
	if (file < 0 || device < 0)
		err(1, "open");
	file_size = lseek(file, 0, SEEK_END);
	contents = mmap(NULL, file_size, PROT_READ, MAP_SHARED, file, 0);
	snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=0,group_id=0", device);
	if (contents == MAP_FAILED || mount("fusefile", argv[2], "fuse", MS_RDONLY, options))
		err(1, "mount");
	while (read(device, request, sizeof(request)) > 0)
		serve_request(request);
	return 0;
}
