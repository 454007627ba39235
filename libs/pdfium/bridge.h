#pragma once
// The C side of the binding. Each function does a whole page's worth of PDFium calls,
// because a crossing from Go costs more than most of those calls do.
#include <stddef.h>
#include <stdint.h>

typedef struct { float left, bottom, right, top; } dm_rect;
typedef struct { float a, b, c, d, e, f; } dm_matrix;

// dm_char, dm_run and dm_shape have twins in page.go.
typedef struct {
	int32_t code, run;
	dm_rect box;
	float x, y;
	uint8_t generated, unmapped;
} dm_char;

typedef struct {
	uintptr_t font;
	float size, dx, dy;
	int32_t length;
	uint8_t bold, invisible;
} dm_run;

enum { DM_PICTURE, DM_LINEWORK, DM_FIGURE };

typedef struct {
	int32_t kind;
	// Pixels of a picture, segments of a path.
	int32_t detail;
	dm_rect box;
	// Pixels to the point, of a picture.
	float density;
} dm_shape;

typedef struct { void *items; size_t count, capacity; } dm_list;

typedef struct {
	void *handle, *form, *memory;
	// An empty document and its page, on which annotations are read.
	void *spare, *spare_page;
	int real_fonts;
	struct { unsigned long size; int (*read)(void *, unsigned long, unsigned char *, unsigned long); void *reader; } access;
	struct { int version; void *callbacks[40]; } form_info;
} dm_document;

typedef struct {
	void *handle;
	dm_rect box;
	int rotation, annotations;
	dm_list chars, runs, shapes;
} dm_page;

typedef struct {
	int subtype, flags, field_type, field_flags;
	dm_rect box;
} dm_annotation;

// A view is the part of a page that is drawn, in pixels of depth bytes. Fields are drawn only with their form.
typedef struct { int left, top, width, height, depth, page_width, page_height, turns; uintptr_t form; } dm_view;

enum { DM_META, DM_ATTACHMENT_NAME, DM_ANNOTATION_TEXT, DM_ANNOTATION_STATE, DM_APPEARANCE_TEXT };

const char *dm_load(const char *library, const char *fonts);
void dm_install_fonts(const void *box_font, unsigned long size);
unsigned long dm_open(dm_document *doc, uintptr_t reader);
void dm_close(dm_document *doc);
int dm_page_count(dm_document *doc);
int dm_form_type(dm_document *doc);
int dm_security_revision(dm_document *doc);
int dm_attachment_count(dm_document *doc);
long dm_attachment(dm_document *doc, dm_page *page, int index, void *buffer, unsigned long size);
unsigned long dm_string(dm_document *doc, dm_page *page, int what, int index, const char *key, void *buffer, unsigned long size);
int dm_open_page(dm_document *doc, int index, dm_page *page);
void dm_close_page(dm_page *page);
int dm_annotation_at(dm_document *doc, dm_page *page, int index, dm_annotation *out);
void dm_hide_annotation(dm_page *page, int index);
void dm_hide_text(dm_page *page, const uintptr_t *except, int count);
int dm_is_seal(const unsigned char *pixels, size_t count);
void dm_thin_seals(dm_document *doc, dm_page *page);
int dm_is_grey(dm_page *page);
int dm_render(dm_page *page, dm_view *view, unsigned char *pixels);
int dm_paste(dm_page *page, dm_view *view, unsigned char *pixels);
