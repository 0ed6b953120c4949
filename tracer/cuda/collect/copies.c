#include "tracer/cuda/collect/copies.h"

enum { PIECE_BYTES = 16, RECORD_SPAN = PIECE_BYTES * WS_LANES };

static void emit(uint64_t base, uint64_t pieces, uint64_t stride, uint64_t width, piece_sink *sink,
                 void *context) {
    record r = {.base = base,
                .mask = UINT32_MAX >> (WS_LANES - pieces),
                .lane_stride = pieces > 1 ? (int32_t)stride : 0,
                .row_shift = ONE_ROW,
                .words = RECORD_WORDS};
    sink(context, (uint32_t)width, &r);
}

// Records end at aligned addresses, so that no sector is counted in two of them.
void expand_bulk_copy(uint64_t address, uint64_t bytes, piece_sink *sink, void *context) {
    while (bytes >= PIECE_BYTES) {
        uint64_t span = MIN(bytes, RECORD_SPAN - address % RECORD_SPAN / PIECE_BYTES * PIECE_BYTES);
        emit(address, span / PIECE_BYTES, PIECE_BYTES, PIECE_BYTES, sink, context);
        address += span;
        bytes -= span;
    }
}

// One dimension of a copy, cut down to the part within the tensor.
typedef struct {
    uint64_t first_byte, count, step_bytes;
} axis;

static uint64_t field(const uint64_t *map, unsigned first_bit, unsigned bits) {
    return map[first_bit / 32] >> first_bit % 32 & ((UINT64_C(1) << bits) - 1);
}

// CUtensorMap is opaque. These positions, in bits, are those that PTX's tensormap.replace writes.
enum {
    MAP_RANK = 68,
    MAP_ELEMENT_TYPE = 71,
    MAP_INTERLEAVE = 75,
    MAP_STRIDES = 96,      // in units of 16 bytes, from dimension 1
    MAP_STRIDE_TOPS = 224, // four more bits of each
    MAP_SIZES = 256,       // these three hold one less than the value
    MAP_ELEMENT_STEPS = 416,
    MAP_BOX = 440,
};

static axis decode_axis(const uint64_t *map, unsigned d, uint64_t element_bytes, int64_t start) {
    int64_t size = (int64_t)field(map, MAP_SIZES + 32 * d, 32) + 1;
    int64_t end = MIN(start + (int64_t)field(map, MAP_BOX + 8 * d, 8) + 1, size);
    int64_t step = d ? (int64_t)field(map, MAP_ELEMENT_STEPS + 3 * d, 3) + 1 : 1;
    uint64_t stride = d ? (field(map, MAP_STRIDES + 32 * (d - 1), 32) |
                           field(map, MAP_STRIDE_TOPS + 4 * (d - 1), 4) << 32) *
                              16
                        : element_bytes;
    if (start < 0)
        start += (-start + step - 1) / step * step;
    return (axis){(uint64_t)start * stride,
                  start < end ? (uint64_t)((end - start + step - 1) / step) : 0,
                  (uint64_t)step * stride};
}

// A lane is a row, or as much of one as a lane can hold.
static void expand_plane(uint64_t base, uint64_t row_bytes, axis rows, piece_sink *sink,
                         void *context) {
    uint64_t lanes = rows.step_bytes <= INT32_MAX ? WS_LANES : 1;
    for (uint64_t row = 0; row < rows.count; row += lanes)
        for (uint64_t column = 0; column < row_bytes; column += WS_MAX_WIDTH)
            emit(base + row * rows.step_bytes + column, MIN(lanes, rows.count - row),
                 rows.step_bytes, MIN(WS_MAX_WIDTH, row_bytes - column), sink, context);
}

bool expand_tensor_copy(const uint64_t payload[TENSOR_WORDS], piece_sink *sink, void *context) {
    static const uint8_t bytes_of_type[16] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2};
    const uint64_t *map = payload, *coordinates = payload + TENSOR_MAP_WORDS;
    uint64_t element_bytes = bytes_of_type[field(map, MAP_ELEMENT_TYPE, 4)];
    uint64_t rank = field(map, MAP_RANK, 3) + 1, base = map[0] | map[1] << 32;
    if (coordinates[TENSOR_RANKS] || field(map, MAP_INTERLEAVE, 2) || !element_bytes ||
        rank > TENSOR_RANKS)
        return false;
    axis a[TENSOR_RANKS];
    for (unsigned d = 0; d < TENSOR_RANKS; d++) {
        a[d] = d < rank ? decode_axis(map, d, element_bytes, (int32_t)coordinates[d])
                        : (axis){.count = 1};
        base += a[d].first_byte;
    }
    for (uint64_t k = 0; k < a[4].count; k++)
        for (uint64_t j = 0; j < a[3].count; j++)
            for (uint64_t i = 0; i < a[2].count; i++)
                expand_plane(base + i * a[2].step_bytes + j * a[3].step_bytes + k * a[4].step_bytes,
                             a[0].count * element_bytes, a[1], sink, context);
    return true;
}
