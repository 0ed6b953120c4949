// DIMACS (shortest-path and colouring forms), METIS and Matrix Market. Each states its size first,
// and a file that does not hold what it states is refused.
#include "traces/generation.h"
#include "traces/graphs/graph.h"
#include "traces/import/volume.h"

#include <ctype.h>
#include <inttypes.h>

static const char SEPARATORS[] = " \t\r,;\"";

typedef struct {
    source *in;
    char *at; // in the current line; NULL past the end of the file
    edge_list *list;
} graph_file;

static void next_line(graph_file *f) {
    f->at = source_line(f->in);
}

// The first character of the next word, in lower case; 0 at the end of the line.
static int peek(graph_file *f) {
    f->at += strspn(f->at, SEPARATORS);
    return tolower((unsigned char)*f->at);
}

static void skip_word(graph_file *f) {
    peek(f);
    f->at += strcspn(f->at, SEPARATORS);
}

static bool take_word(graph_file *f, const char *word) {
    peek(f);
    size_t length = strcspn(f->at, SEPARATORS);
    bool same = length == strlen(word) && strncasecmp(f->at, word, length) == 0;
    f->at += same ? length : 0;
    return same;
}

// Skips empty lines and comments. False at the end of the file.
static bool find_content(graph_file *f) {
    while (f->at && (!peek(f) || strchr("c%#", peek(f))))
        next_line(f);
    return f->at;
}

static bool take_number(graph_file *f, const char *what, uint64_t least, uint64_t most,
                        uint64_t *number) {
    if (!peek(f))
        return SOURCE_FAIL(f->in, "the line ends before %s", what);
    char *end;
    *number = strtoull(f->at, &end, 10);
    if (!isdigit((unsigned char)*f->at) || !strchr(SEPARATORS, *end) || *number < least ||
        *number > most)
        return SOURCE_FAIL(f->in, "expected %s from %" PRIu64 " to %" PRIu64 ", not '%.*s'", what,
                           least, most, (int)MIN(strcspn(f->at, SEPARATORS), 40), f->at);
    f->at = end;
    return true;
}

static bool take_size(graph_file *f, const char *what, uint32_t *size) {
    uint64_t number = 0;
    bool ok = take_number(f, what, 1, GRAPH_MAX_VERTICES, &number);
    *size = (uint32_t)number;
    return ok;
}

// Half the limit, since an undirected edge is stored twice.
static bool take_edge_count(graph_file *f, uint64_t *count) {
    return take_number(f, "a number of edges", 0, GRAPH_MAX_EDGES / 2, count);
}

static bool take_graph_size(graph_file *f, uint64_t *edges) {
    bool ok = take_size(f, "a number of vertices", &f->list->rows) && take_edge_count(f, edges);
    f->list->columns = f->list->rows;
    return ok;
}

static bool take_vertex(graph_file *f, uint32_t count, uint32_t *vertex) {
    uint64_t number = 0;
    bool ok = take_number(f, "a vertex", 1, count, &number);
    *vertex = (uint32_t)(number - 1);
    return ok;
}

// A line per edge. In DIMACS it starts with `a` for an arc, or `e` for an undirected edge.
static bool read_edges(graph_file *f, uint64_t stated, bool labelled, bool undirected) {
    uint64_t found = 0;
    for (next_line(f); find_content(f); next_line(f)) {
        if (labelled && take_word(f, "n"))
            continue;
        if (labelled && !(undirected = take_word(f, "e")) && !take_word(f, "a"))
            return SOURCE_FAIL(f->in, "expected a line that starts with a, e, n or c");
        if (found++ == stated)
            return SOURCE_FAIL(f->in, "more edges than the %" PRIu64 " in the header", stated);
        graph_edge edge;
        if (!take_vertex(f, f->list->rows, &edge.from) ||
            !take_vertex(f, f->list->columns, &edge.to))
            return false;
        VECTOR_PUSH(f->list->edges, edge);
        if (undirected)
            VECTOR_PUSH(f->list->edges, (graph_edge){edge.to, edge.from});
    }
    return found == stated ||
           SOURCE_FAIL(f->in, "the file ends after %" PRIu64 " of %" PRIu64 " edges", found,
                       stated);
}

static bool read_dimacs(graph_file *f) {
    uint64_t edges;
    if (isalpha(peek(f)))
        skip_word(f); // the problem's name: sp, edge, col, max
    return take_graph_size(f, &edges) && read_edges(f, edges, true, false);
}

static bool read_matrix_market(graph_file *f) {
    if (!take_word(f, "matrix") || !take_word(f, "coordinate"))
        return SOURCE_FAIL(f->in, "expected a sparse matrix: 'matrix coordinate'");
    skip_word(f); // the type of the values
    bool symmetric =
        take_word(f, "symmetric") || take_word(f, "skew-symmetric") || take_word(f, "hermitian");
    if (!symmetric && !take_word(f, "general"))
        return SOURCE_FAIL(f->in, "expected general, symmetric, skew-symmetric or hermitian");
    next_line(f);
    if (!find_content(f))
        return SOURCE_FAIL(f->in, "the file ends before the size of the matrix");
    uint64_t entries;
    if (!take_size(f, "a number of rows", &f->list->rows) ||
        !take_size(f, "a number of columns", &f->list->columns) || !take_edge_count(f, &entries))
        return false;
    if (symmetric && f->list->rows != f->list->columns)
        return SOURCE_FAIL(f->in, "a symmetric matrix must be square");
    return read_edges(f, entries, false, symmetric);
}

typedef struct {
    uint64_t edges, vertex_words;
    bool edge_weights;
} metis_header;

// The three digits of the format say whether there are vertex sizes, vertex and edge weights.
static bool read_metis_header(graph_file *f, metis_header *header) {
    uint64_t format = 0, weights = 1;
    if (!take_graph_size(f, &header->edges) ||
        (peek(f) && !take_number(f, "a METIS format", 0, 111, &format)) ||
        (peek(f) && !take_number(f, "a number of vertex weights", 0, 1024, &weights)))
        return false;
    if (format % 10 > 1 || format / 10 % 10 > 1)
        return SOURCE_FAIL(f->in, "a METIS format has only the digits 0 and 1. If this is Matrix "
                                  "Market, its %%%%MatrixMarket line is missing");
    header->vertex_words = format / 100 + format / 10 % 10 * MAX(weights, 1);
    header->edge_weights = format % 10;
    return true;
}

static bool read_metis_vertex(graph_file *f, const metis_header *header, uint32_t vertex) {
    for (uint64_t i = 0; i < header->vertex_words; i++)
        skip_word(f);
    while (peek(f)) {
        graph_edge edge = {.from = vertex};
        if (f->list->edges.count == 2 * header->edges)
            return SOURCE_FAIL(f->in, "more edges than the %" PRIu64 " in the METIS header",
                               header->edges);
        if (!take_vertex(f, f->list->rows, &edge.to))
            return false;
        VECTOR_PUSH(f->list->edges, edge);
        if (header->edge_weights)
            skip_word(f);
    }
    return true;
}

static bool is_symmetric(const edge_list *list) {
    uint64_t balance = 0;
    for (size_t i = 0; i < list->edges.count; i++) {
        uint64_t from = list->edges.items[i].from, to = list->edges.items[i].to;
        balance += random_at(0, from << 32 | to) - random_at(0, to << 32 | from);
    }
    return balance == 0;
}

#define EMPTY_LINES "In METIS an empty line is a vertex without edges"

static bool read_metis(graph_file *f) {
    metis_header header;
    if (!read_metis_header(f, &header))
        return false;
    uint32_t vertex = 0;
    for (next_line(f); f->at; next_line(f)) {
        if (peek(f) == '%' || peek(f) == '#' || (!peek(f) && vertex == f->list->rows))
            continue;
        if (vertex == f->list->rows)
            return SOURCE_FAIL(f->in, "more vertices than the %u in the header. " EMPTY_LINES,
                               vertex);
        if (!read_metis_vertex(f, &header, vertex++))
            return false;
    }
    if (f->list->edges.count != 2 * header.edges)
        return SOURCE_FAIL(f->in, "the METIS header's %" PRIu64 " edges have only %zu ends",
                           header.edges, f->list->edges.count);
    return is_symmetric(f->list) ||
           SOURCE_FAIL(f->in, "some edge is not listed at both of its ends. " EMPTY_LINES);
}

// Whatever stands above the header is taken for a title.
static bool read_any_format(graph_file *f) {
    for (next_line(f); f->at; next_line(f)) {
        if (take_word(f, "%%MatrixMarket") || take_word(f, "%MatrixMarket"))
            return read_matrix_market(f);
        if (take_word(f, "p"))
            return read_dimacs(f);
        if (isdigit(peek(f)))
            return read_metis(f);
    }
    return SOURCE_FAIL(f->in, "found no header of DIMACS ('p sp VERTICES EDGES'), METIS ('VERTICES "
                              "EDGES') or Matrix Market ('%%%%MatrixMarket matrix coordinate')");
}

bool edge_list_read(const char *path, edge_list *list, ws_error *error) {
    const volume disk = {0};
    graph_file f = {.in = volume_open(&disk, path, error), .list = list};
    if (!f.in)
        return false;
    source_start_text(f.in);
    bool ok = read_any_format(&f) && !f.in->failed;
    source_close(f.in);
    return ok;
}
