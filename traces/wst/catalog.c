#include "traces/wst/catalog.h"

// Each entry's fields are listed once, for both directions: `out` is NULL when reading.
// Text that is read points into the catalog's bytes, where it is stored with its NUL.
typedef struct {
    byte_buffer *out;
    byte_reader in;
} codec;

static void field64(codec *c, uint64_t *value) {
    if (c->out)
        put_varint(c->out, *value);
    else
        *value = get_varint(&c->in);
}

static void field32(codec *c, uint32_t *value) {
    uint64_t wide = *value;
    field64(c, &wide);
    c->in.failed |= wide > UINT32_MAX;
    *value = (uint32_t)wide;
}

static void field_text(codec *c, const char **text) {
    uint64_t bytes = c->out && *text ? strlen(*text) + 1 : 0;
    field64(c, &bytes);
    if (c->out) {
        put_bytes(c->out, *text, bytes);
        return;
    }
    byte_reader stored = take_bytes(&c->in, bytes);
    bool whole = bytes_left(&stored) && stored.end[-1] == 0;
    c->in.failed |= bytes && !whole;
    *text = whole ? (const char *)stored.at : NULL;
}

static void device_fields(codec *c, ws_device *d) {
    field_text(c, &d->name);
    field_text(c, &d->preset);
    uint32_t *numbers[] = {
        &d->sm_version,       &d->sms,         &d->threads_per_sm,         &d->blocks_per_sm,
        &d->registers_per_sm, &d->smem_per_sm, &d->smem_reserved_per_block};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        field32(c, numbers[i]);
    field64(c, &d->l2_bytes);
}

static void site_fields(codec *c, ws_site *s) {
    field64(c, &s->pc);
    uint32_t *numbers[] = {&s->kind, &s->space, &s->width, &s->hints, &s->line};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        field32(c, numbers[i]);
    field_text(c, &s->file);
    field_text(c, &s->opcode);
}

static void event_fields(codec *c, trace_event *e) {
    field64(c, &e->sequence);
    field32(c, &e->info.kind);
    field32(c, &e->info.context);
    field64(c, &e->info.address);
    field64(c, &e->info.bytes);
    field64(c, &e->info.source);
    field_text(c, &e->info.name);
}

static void argument_fields(codec *c, ws_launch *l) {
    field32(c, &l->argument_count);
    ws_argument *read = NULL;
    if (!c->out) {
        c->in.failed |= l->argument_count > bytes_left(&c->in);
        l->argument_count = c->in.failed ? 0 : l->argument_count;
        l->arguments = read = l->argument_count ? NEW(ws_argument, l->argument_count) : NULL;
    }
    for (uint32_t i = 0; i < l->argument_count; i++) {
        ws_argument argument = l->arguments[i];
        field32(c, &argument.index);
        field64(c, &argument.address);
        field_text(c, &argument.name);
        if (read)
            read[i] = argument;
    }
}

static void launch_fields(codec *c, trace_launch *l) {
    ws_launch *info = &l->info;
    uint64_t *wide[] = {&l->sequence,     &l->records,     &l->stored_bytes, &l->checksum,
                        &l->index_offset, &l->index_bytes, &info->stream};
    uint32_t *narrow[] = {&info->kernel,   &l->sites,        &info->context,    &info->grid[0],
                          &info->grid[1],  &info->grid[2],   &info->block[0],   &info->block[1],
                          &info->block[2], &info->registers, &info->smem_bytes, &info->sm_version,
                          &info->flags};
    for (size_t i = 0; i < COUNT_OF(wide); i++)
        field64(c, wide[i]);
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        field32(c, narrow[i]);
    argument_fields(c, info);
}

static void entry_fields(codec *c, catalog_entry *e) {
    field32(c, &e->tag);
    switch (e->tag) {
    case ENTRY_CONTEXT:
    case ENTRY_NOTE:
        field32(c, &e->owner);
        // fall through
    case ENTRY_PRODUCER:
    case ENTRY_KERNEL:
        field_text(c, &e->text);
        break;
    case ENTRY_SOURCE:
        field_text(c, &e->name);
        field_text(c, &e->text);
        break;
    case ENTRY_DEVICE:
        device_fields(c, &e->device);
        break;
    case ENTRY_SITE:
        field32(c, &e->owner);
        field32(c, &e->number);
        site_fields(c, &e->site);
        break;
    case ENTRY_EVENT:
        event_fields(c, &e->event);
        break;
    case ENTRY_LAUNCH:
        launch_fields(c, &e->launch);
        break;
    default:
        c->in.failed = true;
    }
}

void catalog_put(byte_buffer *catalog, catalog_entry entry) {
    entry_fields(&(codec){.out = catalog}, &entry);
}

bool site_check(const ws_site *site, ws_error *error) {
    if (site->kind > WS_BARRIER || site->space > WS_SMEM)
        return FAIL(error, "a site has an unknown kind or space");
    if (site->width > WS_MAX_WIDTH || (site->width == 0 && site->kind != WS_BARRIER))
        return FAIL(error, "an access of %u bytes per lane: it must be from 1 to %d", site->width,
                    WS_MAX_WIDTH);
    return true;
}

static bool add_site(trace_kernel *kernel, uint32_t number, const ws_site *site) {
    ws_error unused;
    if (!site_check(site, &unused) || number > kernel->sites.count || number >= WS_MAX_SITES)
        return false;
    if (number == kernel->sites.count)
        VECTOR_PUSH(kernel->sites, *site);
    kernel->sites.items[number] = *site;
    return true;
}

static bool add_launch(trace *t, const trace_launch *launch) {
    ws_error unused;
    if (!launch_check(&launch->info, &unused) || launch->info.kernel >= t->kernels.count ||
        launch->sites > t->kernels.items[launch->info.kernel].sites.count)
        return false;
    VECTOR_PUSH(t->launches, *launch);
    return true;
}

static char *text_or_empty(const char *text) {
    return (char *)(text ? text : "");
}

static bool add_entry(trace *t, const catalog_entry *e) {
    trace_kernel *kernel = e->owner < t->kernels.count ? &t->kernels.items[e->owner] : NULL;
    char *text = text_or_empty(e->text);
    switch (e->tag) {
    case ENTRY_PRODUCER:
        t->producer = text;
        break;
    case ENTRY_DEVICE:
        t->device = e->device;
        break;
    case ENTRY_CONTEXT:
        VECTOR_PUSH(t->contexts, (trace_context){e->owner, text});
        break;
    case ENTRY_NOTE:
        if (!kernel && e->owner != WS_WHOLE_TRACE)
            return false;
        text_list *notes = kernel ? &kernel->notes : &t->notes;
        VECTOR_PUSH(*notes, text);
        break;
    case ENTRY_SOURCE:
        VECTOR_PUSH(t->sources, (trace_source){text_or_empty(e->name), text});
        break;
    case ENTRY_KERNEL:
        VECTOR_PUSH(t->kernels, (trace_kernel){.name = text});
        break;
    case ENTRY_SITE:
        return kernel && add_site(kernel, e->number, &e->site);
    case ENTRY_EVENT:
        if (e->event.info.kind > WS_FILL)
            return false;
        VECTOR_PUSH(t->events, e->event);
        break;
    case ENTRY_LAUNCH:
        return add_launch(t, &e->launch);
    }
    return true;
}

static int launches_by_sequence(const void *a, const void *b) {
    return ORDER_OF(((const trace_launch *)a)->sequence, ((const trace_launch *)b)->sequence);
}

bool catalog_read(byte_reader in, trace *t) {
    codec c = {.in = in};
    bool ok = true;
    t->producer = text_or_empty(NULL);
    while (ok && bytes_left(&c.in)) {
        catalog_entry entry;
        memset(&entry, 0, sizeof entry);
        entry_fields(&c, &entry);
        ok = !c.in.failed && add_entry(t, &entry);
        if (!ok && entry.tag == ENTRY_LAUNCH)
            free((void *)entry.launch.info.arguments);
    }
    // A launch is entered when it ends, and launches overlap.
    VECTOR_SORT(t->launches, launches_by_sequence);
    return ok;
}

void catalog_free(trace *t) {
    for (size_t i = 0; i < t->kernels.count; i++) {
        free(t->kernels.items[i].sites.items);
        free(t->kernels.items[i].notes.items);
    }
    for (size_t i = 0; i < t->launches.count; i++)
        free((void *)t->launches.items[i].info.arguments);
    void *lists[] = {t->notes.items,    t->contexts.items, t->kernels.items,
                     t->launches.items, t->events.items,   t->sources.items};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}
