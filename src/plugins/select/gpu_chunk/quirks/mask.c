/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugins/select/gpu_chunk/quirks/mask.h"

#include "slurm/bitmap.h"

bool gc_node_has_gpus(const node_record_t *node)
{
    const gres_node_state_t *gpus = node ? gc_gpustate_of(node) : NULL;

    return gpus && gc_gpustate_configured(gpus, NULL);
}

int gc_gpustate_check_layout(const gres_node_state_t *gpus, const struct gc_chunks *chunks,
                             struct gc_error *err)
{
    for (unsigned i = 0; i < chunks->layout.count; i++) {
        const struct gc_domain *domain = &chunks->layout.domains[i];
        uint64_t configured = gpus ? gc_gpustate_configured(gpus, domain->type) : 0;

        if (configured != domain->tree->gpus)
            return gc_fail(err,
                           "it has %u GPUs of Type %s, but the node's Gres in slurm.conf has "
                           "%" PRIu64 "; make the two agree",
                           domain->tree->gpus, domain->type ? domain->type : "(null)", configured);
    }
    if (!gpus || gpus->gres_cnt_config > GC_MAX_DEVICES || chunks->extent > gpus->gres_cnt_config)
        return gc_fail(err, "it names a GPU that the node's Gres in slurm.conf does not have");
    return 0;
}

void gc_set_add_bits(struct gc_set *set, bitstr_t *bits)
{
    for (unsigned word = 0; bits && word < GC_SET_WORDS && word * 64 < bit_size(bits); word++)
        set->word[word] |= gc_bits_word(bits, word);
}

/* Up to 23.02 a GPU's bit is cleared when any one of its shares ends, but its count stays right. */
static uint64_t shared_word(const gres_node_state_t *shares, unsigned word)
{
    uint64_t value = gc_bits_word(shares->gres_bit_alloc, word);

    for (unsigned i = 0; shares->topo_gres_bitmap && i < shares->topo_cnt; i++)
        if (shares->topo_gres_cnt_alloc[i])
            value |= gc_bits_word(shares->topo_gres_bitmap[i], word);
    return value;
}

static uint64_t busy_word(const gres_node_state_t *gpus, unsigned word)
{
    const gres_node_state_t *shares = gc_compat_shares(gpus);

    if (gpus->gres_cnt_alloc >= gpus->gres_cnt_avail)
        return UINT64_MAX;
    return (gpus->gres_cnt_alloc ? gc_bits_word(gpus->gres_bit_alloc, word) : 0) |
           (shares && shares->gres_cnt_alloc ? shared_word(shares, word) : 0);
}

void gc_gpustate_busy(const gres_node_state_t *gpus, struct gc_set *busy)
{
    *busy = (struct gc_set){0};
    for (unsigned word = 0; word * 64 < gc_gpustate_count(gpus); word++)
        busy->word[word] = busy_word(gpus, word);
}

static void drop_bitmaps(bitstr_t ***bitmaps, unsigned count)
{
    if (!bitmaps || !*bitmaps)
        return;
    for (unsigned i = 0; i < count; i++)
        FREE_NULL_BITMAP((*bitmaps)[i]);
    xfree(*bitmaps);
}

static void drop_records(gres_node_state_t *gpus)
{
    drop_bitmaps(&gpus->topo_gres_bitmap, gpus->topo_cnt);
    drop_bitmaps(&gpus->topo_core_bitmap, gpus->topo_cnt);
    drop_bitmaps(gc_compat_restricted_cores(gpus), gpus->topo_cnt);
    for (unsigned i = 0; i < gpus->topo_cnt; i++)
        xfree(gpus->topo_type_name[i]);
    xfree(gpus->topo_type_name);
    xfree(gpus->topo_type_id);
    xfree(gpus->topo_gres_cnt_alloc);
    xfree(gpus->topo_gres_cnt_avail);
    gpus->topo_cnt = 0;
}

void gc_gpustate_await_registration(gres_node_state_t *gpus)
{
    if (gpus && gpus->gres_cnt_found == NO_VAL64)
        drop_records(gpus);
}

static bool record_has(const gres_node_state_t *gpus, unsigned record, unsigned index)
{
    bitstr_t *bits = gpus->topo_gres_bitmap ? gpus->topo_gres_bitmap[record] : NULL;

    return gc_bits_have(bits, index);
}

static bool is_itemized(const gres_node_state_t *gpus)
{
    if (gpus->topo_cnt != gc_gpustate_count(gpus) || !gpus->gres_bit_alloc ||
        bit_size(gpus->gres_bit_alloc) != gpus->topo_cnt)
        return false;
    for (unsigned i = 0; i < gpus->topo_cnt; i++)
        if (gpus->topo_gres_cnt_avail[i] != 1 || !record_has(gpus, i, i))
            return false;
    return true;
}

static bool has_chunked_type(const struct gc_chunks *chunks, const char *type)
{
    for (unsigned i = 0; i < chunks->layout.count; i++)
        if (!xstrcasecmp(chunks->layout.domains[i].type, type))
            return true;
    return false;
}

/* Without records, the Types outside the layout fill the other indexes in slurm.conf's order. */
static void infer_types(const gres_node_state_t *gpus, const struct gc_chunks *chunks,
                        const char **types)
{
    unsigned next = 0;

    for (unsigned d = 0; d < chunks->layout.count; d++) {
        const struct gc_domain *domain = &chunks->layout.domains[d];

        for (unsigned i = 0; i < domain->tree->gpus; i++)
            types[domain->devices[i]] = domain->type;
    }
    for (unsigned t = 0; t < gpus->type_cnt; t++) {
        uint64_t left = has_chunked_type(chunks, gpus->type_name[t]) ? 0 : gpus->type_cnt_avail[t];

        for (; left && next < gc_gpustate_count(gpus); next++) {
            if (!types[next]) {
                types[next] = gpus->type_name[t];
                left--;
            }
        }
    }
}

static bitstr_t *copy_at(bitstr_t **bitmaps, unsigned record)
{
    return bitmaps && bitmaps[record] ? bit_copy(bitmaps[record]) : NULL;
}

static void add_record(gres_node_state_t *gpus, gres_node_state_t *old, unsigned index,
                       const char *type)
{
    bitstr_t ***restricted = gc_compat_restricted_cores(gpus);

    for (unsigned record = 0; record < old->topo_cnt; record++) {
        if (!record_has(old, record, index))
            continue;
        type = old->topo_type_name[record];
        gpus->topo_core_bitmap[index] = copy_at(old->topo_core_bitmap, record);
        if (restricted)
            (*restricted)[index] = copy_at(*gc_compat_restricted_cores(old), record);
        break;
    }
    gpus->topo_gres_bitmap[index] = bit_alloc(gpus->topo_cnt);
    bit_set(gpus->topo_gres_bitmap[index], index);
    gpus->topo_gres_cnt_avail[index] = 1;
    gpus->topo_gres_cnt_alloc[index] = !gpus->no_consume && bit_test(gpus->gres_bit_alloc, index);
    gpus->topo_type_name[index] = xstrdup(type);
    gpus->topo_type_id[index] = gres_build_id((char *)type);
}

/* Jobs recovered without records were not counted by Type, but will be released by it. */
static void recount_types(gres_node_state_t *gpus)
{
    for (unsigned t = 0; t < gpus->type_cnt; t++) {
        gpus->type_cnt_alloc[t] = 0;
        for (unsigned i = 0; i < gpus->topo_cnt; i++)
            if (gpus->topo_type_id[i] == gpus->type_id[t])
                gpus->type_cnt_alloc[t] += gpus->topo_gres_cnt_alloc[i];
    }
    xfree(gpus->gres_used);
}

void gc_gpustate_itemize(gres_node_state_t *gpus, const struct gc_chunks *chunks)
{
    bitstr_t ***restricted = gc_compat_restricted_cores(gpus);
    unsigned count = gc_gpustate_count(gpus);
    gres_node_state_t old;
    const char **types;

    if (is_itemized(gpus))
        return;
    types = xcalloc(GC_MAX_DEVICES, sizeof(*types));
    infer_types(gpus, chunks, types);
    if (gpus->gres_bit_alloc)
        bit_realloc(gpus->gres_bit_alloc, count);
    else
        gpus->gres_bit_alloc = bit_alloc(count);

    old = *gpus;
    gpus->topo_cnt = (uint16_t)count;
    gpus->topo_gres_bitmap = xcalloc(count, sizeof(bitstr_t *));
    gpus->topo_core_bitmap = xcalloc(count, sizeof(bitstr_t *));
    gpus->topo_gres_cnt_avail = xcalloc(count, sizeof(uint64_t));
    gpus->topo_gres_cnt_alloc = xcalloc(count, sizeof(uint64_t));
    gpus->topo_type_id = xcalloc(count, sizeof(uint32_t));
    gpus->topo_type_name = xcalloc(count, sizeof(char *));
    if (restricted)
        *restricted = xcalloc(count, sizeof(bitstr_t *));
    for (unsigned i = 0; i < count; i++)
        add_record(gpus, &old, i, types[i]);
    recount_types(gpus);
    drop_records(&old);
    xfree(types);
}

void gc_gpustate_hide(gres_node_state_t *gpus, const struct gc_set *shown, bool keep_links,
                      struct gc_hidden *hidden)
{
    *hidden = (struct gc_hidden){gpus->links_cnt, gpus->link_len, gpus->gres_cnt_found};
    for (unsigned i = 0; i < gpus->topo_cnt; i++)
        gpus->topo_gres_cnt_avail[i] = gc_set_has(shown, i);
    if (!keep_links) {
        gpus->links_cnt = NULL;
        gpus->link_len = 0;
    }
    /* cons_tres may pass over the records of a node whose count is not yet "found". */
    gpus->gres_cnt_found = gpus->gres_cnt_avail;
}

void gc_gpustate_reveal(gres_node_state_t *gpus, const struct gc_hidden *hidden)
{
    for (unsigned i = 0; i < gpus->topo_cnt; i++)
        gpus->topo_gres_cnt_avail[i] = 1;
    gpus->links_cnt = hidden->links;
    gpus->link_len = hidden->link_count;
    gpus->gres_cnt_found = hidden->found;
}
