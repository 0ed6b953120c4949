#include "tracer/cuda/cubin.h"

#include "base/text.h"

#include <elf.h>

enum { STO_CUDA_ENTRY = 0x10, EMPTY_OBJECT_BYTES = 1 };

typedef struct {
    const char *start;
    size_t bytes, sections, section_names;
    const Elf64_Shdr *section;
} elf_file;

static bool lies_within(const elf_file *elf, uint64_t offset, uint64_t bytes) {
    return offset <= elf->bytes && bytes <= elf->bytes - offset;
}

static elf_file elf_open(const char *cubin, size_t bytes) {
    elf_file elf = {.start = cubin, .bytes = bytes};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin;
    if (bytes >= sizeof *header && memcmp(cubin, ELFMAG, SELFMAG) == 0 &&
        lies_within(&elf, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr))) {
        elf.section = (const Elf64_Shdr *)(cubin + header->e_shoff);
        elf.sections = header->e_shnum;
        elf.section_names = header->e_shstrndx;
    }
    return elf;
}

static const char *elf_string(const elf_file *elf, size_t table, uint32_t offset) {
    uint64_t at = table < elf->sections ? elf->section[table].sh_offset + offset : elf->bytes;
    return at < elf->bytes && memchr(elf->start + at, 0, elf->bytes - at) ? elf->start + at : "";
}

static bool section_is(const elf_file *elf, size_t section, const char *prefix) {
    return section < elf->sections &&
           starts_with(elf_string(elf, elf->section_names, elf->section[section].sh_name), prefix);
}

static void add_symbols(const elf_file *elf, const Elf64_Shdr *table, symbol_list *list) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(elf->start + table->sh_offset);
    for (uint32_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *s = &symbols[i];
        cubin_symbol symbol = {elf_string(elf, table->sh_link, s->st_name), i, SYMBOL_VARIABLE};
        if (ELF64_ST_TYPE(s->st_info) == STT_FUNC && section_is(elf, s->st_shndx, ".text"))
            symbol.role = s->st_other & STO_CUDA_ENTRY ? SYMBOL_KERNEL : SYMBOL_CALLEE;
        else if (s->st_size <= EMPTY_OBJECT_BYTES || !section_is(elf, s->st_shndx, ".nv.global"))
            continue;
        // The compiler's own strings and inner functions start with a dollar sign.
        if (symbol.name[0] != '$' && (symbol.role == SYMBOL_VARIABLE || s->st_value == 0))
            VECTOR_PUSH(*list, symbol);
    }
}

symbol_list cubin_symbols(const char *cubin, size_t bytes) {
    elf_file elf = elf_open(cubin, bytes);
    symbol_list list = {0};
    for (size_t i = 0; i < elf.sections; i++)
        if (elf.section[i].sh_type == SHT_SYMTAB &&
            lies_within(&elf, elf.section[i].sh_offset, elf.section[i].sh_size))
            add_symbols(&elf, &elf.section[i], &list);
    return list;
}

bool cubin_has_lines(const char *cubin, size_t bytes) {
    elf_file elf = elf_open(cubin, bytes);
    for (size_t i = 0; i < elf.sections; i++)
        if (section_is(&elf, i, ".debug_line"))
            return true;
    return false;
}
