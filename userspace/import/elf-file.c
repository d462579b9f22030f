// SPDX-License-Identifier: GPL-2.0
#include "import/elf-file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/unpack.h"

#define COMPRESSED_WITH_ZSTD 2

bool notes_build_id(struct bytes notes, bool big_endian, char *hex)
{
	struct cursor c = cursor_in(notes, big_endian);

	while (cursor_left(&c)) {
		u64 name_size = cursor_number(&c, 4);
		u64 size = cursor_number(&c, 4), type = cursor_number(&c, 4);
		struct bytes name = cursor_bytes(&c, (name_size + 3) & ~3ULL);
		struct bytes id = cursor_bytes(&c, size);

		if (!c.failed && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(name.data, "GNU", 4) && size && size <= SPEC_MAX_BUILD_ID) {
			for (size_t i = 0; i < size; i++)
				snprintf(hex + 2 * i, 3, "%02x", id.data[i]);
			return true;
		}
		cursor_bytes(&c, -size & 3);
	}
	return false;
}

static struct bytes part_of_image(const struct elf_file *file, u64 offset, u64 size)
{
	struct cursor c = cursor_in(file->image, false);

	cursor_bytes(&c, offset);
	return cursor_bytes(&c, size);
}

static void read_build_id(struct elf_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE &&
		    notes_build_id(elf_file_section_bytes(file, section), file->big_endian,
				   file->build_id))
			return;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE &&
		    notes_build_id(part_of_image(file, segment.p_offset, segment.p_filesz),
				   file->big_endian, file->build_id))
			return;
}

/*
 * Relocation writes to a module's mapping. Any other is read-only, as a small board refuses a
 * writable one that is larger than its memory.
 */
static Elf_Cmd mapping_for(int fd)
{
	u8 type[2] = {};

	if (pread(fd, type, sizeof(type), EI_NIDENT) < 0 || (type[0] | type[1]) != ET_REL)
		return ELF_C_READ_MMAP;
	return ELF_C_READ_MMAP_PRIVATE;
}

/* Returns what is wrong with the file, or NULL. */
static const char *load(struct elf_file *file)
{
	struct stat status;
	struct bytes contents;

	if (fstat(file->fd, &status) || !S_ISREG(status.st_mode))
		return "is not a regular file";
	elf_version(EV_CURRENT);
	errno = 0;
	file->elf = elf_begin(file->fd, mapping_for(file->fd), NULL);
	if (file->elf)
		file->image.data = (u8 *)elf_rawfile(file->elf, &file->image.size);
	if (!file->image.data && errno == ENOMEM)
		exit_out_of_memory();
	if (!file->elf)
		return "is damaged";
	if (file->image.data && is_packed(file->image)) {
		contents = unpack(file->image);
		elf_end(file->elf);
		close(file->fd);
		file->fd = -1;
		file->image = contents;
		file->elf = elf_memory((char *)contents.data, contents.size);
		if (!contents.size)
			return "cannot be decompressed";
	}
	if (!gelf_getehdr(file->elf, &file->header))
		return "is not an ELF file";
	if (file->header.e_shoff >= file->image.size)
		return "is cut short";
	file->big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
	file->arch = arch_by_machine(file->header.e_machine);
	if (!file->arch || gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT) != file->arch->word)
		return "is not for x86-64, arm64 or arm";
	read_build_id(file);
	return NULL;
}

struct elf_file *elf_file_adopt(int fd, const char *path, struct refusal *why)
{
	size_t size = strlen(path) + 1;
	struct elf_file *file = xcalloc(1, sizeof(*file) + size);
	const char *fault;

	file->fd = fd;
	file->path = memcpy(file + 1, path, size);
	fault = load(file);
	if (!fault)
		return file;
	refusef(why, ERR_BAD_FILE, NULL, "%s %s", path, fault);
	elf_file_close(file);
	return NULL;
}

struct elf_file *elf_file_open(const char *path, struct refusal *why)
{
	/* Opening a FIFO must not wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd >= 0)
		return elf_file_adopt(fd, path, why);
	refusef(why, ERR_NO_FILE, NULL, "%s: %s", path, strerror(errno));
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	else
		free((void *)file->image.data);
	free(file);
}

/*
 * The kernel writes its breakpoints into every private mapping of a file, which is the kind that
 * libelf makes, and into no shared one. MAP_FIXED would leave a hole on a file system that has
 * no shared mappings.
 */
void elf_file_bypass_breakpoints(struct elf_file *file)
{
	size_t size = file->image.size;
	void *shared = mmap(NULL, size, PROT_READ, MAP_SHARED, file->fd, 0);

	if (shared != MAP_FAILED && mremap(shared, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
					   file->image.data) == MAP_FAILED)
		munmap(shared, size);
}

const char *elf_file_section_name(struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return "";
	return elf_strptr(file->elf, names, header->sh_name) ?: "";
}

static bool section_is_named(const char *actual, const char *name)
{
	return !strcmp(actual, name) ||
	       (!strncmp(actual, ".zdebug", 7) && !strcmp(actual + 2, name + 1));
}

Elf_Scn *elf_file_section(struct elf_file *file, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	GElf_Shdr own;

	header = header ?: &own;
	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, header) &&
		    section_is_named(elf_file_section_name(file, header), name))
			break;
	return section;
}

/* libelf knows zstd only from 0.189, so the section is replaced here. */
static void decompress(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
	size_t skip = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	struct bytes contents;
	GElf_Chdr packing;
	Elf_Data *data;

	if (elf_compress(section, 0, 0) >= 0 || !gelf_getchdr(section, &packing) ||
	    packing.ch_type != COMPRESSED_WITH_ZSTD)
		return;
	data = elf_getdata(section, NULL);
	contents = unpack((struct bytes){ (u8 *)data->d_buf + skip, data->d_size - skip });
	data->d_buf = (void *)contents.data;
	data->d_size = contents.size;
	data->d_type = ELF_T_BYTE;
	header->sh_flags &= ~(u64)SHF_COMPRESSED;
	gelf_update_shdr(section, header);
}

struct bytes elf_file_section_bytes(struct elf_file *file, Elf_Scn *section)
{
	GElf_Shdr header;
	Elf_Data *data;

	if (!section || !gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
		return (struct bytes){};
	errno = 0;
	if (header.sh_flags & SHF_COMPRESSED)
		decompress(file, section, &header);
	else if (!strncmp(elf_file_section_name(file, &header), ".zdebug", 7))
		elf_compress_gnu(section, 0, 0);
	if (errno == ENOMEM && gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
		exit_out_of_memory();
	/* Only plain bytes are left in the file's byte order by libelf. */
	data = header.sh_type == SHT_PROGBITS ? elf_getdata(section, NULL) :
						elf_rawdata(section, NULL);
	if (!data || !data->d_buf)
		return (struct bytes){};
	return (struct bytes){ data->d_buf, data->d_size };
}

struct bytes elf_file_bytes(struct elf_file *file, const char *name)
{
	return elf_file_section_bytes(file, elf_file_section(file, name, NULL));
}

bool elf_file_has_dwarf(struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file_section(file, ".debug_info", &header) && header.sh_type != SHT_NOBITS &&
	       header.sh_size;
}

/* Not so if it was decompressed or relocated. */
static bool is_as_on_disk(const struct elf_file *file, struct bytes part)
{
	return file->fd >= 0 && !file->is_relocated &&
	       (uintptr_t)part.data - (uintptr_t)file->image.data < file->image.size;
}

struct bytes elf_file_read(struct elf_file *file, struct bytes part, u8 *buffer)
{
	if (is_as_on_disk(file, part) &&
	    pread(file->fd, buffer, part.size, part.data - file->image.data) == (ssize_t)part.size)
		part.data = buffer;
	return part;
}

void elf_file_forget(struct elf_file *file, struct bytes part)
{
	size_t page = getpagesize(), skip = -(uintptr_t)part.data % page;

	if (is_as_on_disk(file, part) && part.size >= skip + page)
		madvise((void *)(part.data + skip), (part.size - skip) / page * page,
			MADV_DONTNEED);
}
