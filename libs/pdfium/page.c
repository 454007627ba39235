#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"

// Running out of memory ends the worker process, as it does inside PDFium.
static void *grow(dm_list *list, size_t size, size_t more) {
	if (list->count + more > list->capacity) {
		list->capacity = 2 * list->capacity + more + 64;
		if (!(list->items = realloc(list->items, list->capacity * size))) abort();
	}
	return (char *)list->items + list->count * size;
}

#define APPEND(list, type, ...) (*(type *)grow(&(list), sizeof(type), 1) = (type){__VA_ARGS__}, (list).count++)

dm_matrix dm_concat(dm_matrix m, dm_matrix n) {
	return (dm_matrix){m.a * n.a + m.b * n.c, m.a * n.b + m.b * n.d, m.c * n.a + m.d * n.c,
	                   m.c * n.b + m.d * n.d, m.e * n.a + m.f * n.c + n.e, m.e * n.b + m.f * n.d + n.f};
}

static dm_rect transform(dm_rect r, dm_matrix m) {
	float x = (r.left + r.right) / 2, y = (r.bottom + r.top) / 2;
	float w = fabsf(r.right - r.left) / 2, h = fabsf(r.top - r.bottom) / 2;
	float cx = x * m.a + y * m.c + m.e, cy = x * m.b + y * m.d + m.f;
	float rx = w * fabsf(m.a) + h * fabsf(m.c), ry = w * fabsf(m.b) + h * fabsf(m.d);
	return (dm_rect){cx - rx, cy - ry, cx + rx, cy + ry};
}

// PDFium bounds the nesting of forms when it parses the page.
static void walk(dm_page *page, H form, dm_matrix outer, dm_visitor *visit, void *state) {
	int count = form ? dm.FPDFFormObj_CountObjects(form) : dm.FPDFPage_CountObjects(page->handle);
	for (int i = 0; i < count; i++) {
		H object = form ? dm.FPDFFormObj_GetObject(form, i) : dm.FPDFPage_GetObject(page->handle, i);
		int type = dm.FPDFPageObj_GetType(object);
		dm_matrix own;
		if (type != OBJECT_FORM) visit(page, object, type, outer, state);
		else if (dm.FPDFPageObj_GetMatrix(object, &own)) walk(page, object, dm_concat(own, outer), visit, state);
	}
}

static const dm_matrix identity = {1, 0, 0, 1, 0, 0};

void dm_walk(dm_page *page, dm_visitor *visit, void *state) { walk(page, NULL, identity, visit, state); }

// add_edges lists the level and plumb edges of a path, and returns 0 at the first edge that is neither.
static int add_edges(dm_page *page, H path, int segments, dm_matrix to_page) {
	size_t before = page->shapes.count;
	float x = 0, y = 0;
	for (int i = 0; i < segments; i++) {
		H segment = dm.FPDFPath_GetPathSegment(path, i);
		int type = dm.FPDFPathSegment_GetType(segment);
		dm_rect edge = {x, y};
		dm.FPDFPathSegment_GetPoint(segment, &x, &y);
		if (type == SEGMENT_MOVE) continue;
		edge.right = x, edge.top = y;
		edge = transform(edge, to_page);
		float width = edge.right - edge.left, height = edge.top - edge.bottom;
		if (type == SEGMENT_CURVE || (width > 1 && height > 1)) {
			page->shapes.count = before;
			return 0;
		}
		if (width + height > 4) APPEND(page->shapes, dm_shape, DM_LINEWORK, 1, edge);
	}
	return 1;
}

static void add_shape(dm_page *page, H object, int type, dm_matrix outer, void *state) {
	dm_rect box;
	dm_matrix own = identity;
	if (type == OBJECT_TEXT || !dm.FPDFPageObj_GetBounds(object, &box.left, &box.bottom, &box.right, &box.top)) return;
	box = transform(box, outer);
	dm.FPDFPageObj_GetMatrix(object, &own);
	own = dm_concat(own, outer);
	if (type == OBJECT_IMAGE) {
		unsigned width = 0, height = 0;
		dm.FPDFImageObj_GetImagePixelSize(object, &width, &height);
		float density = fmaxf(width / hypotf(own.a, own.b), height / hypotf(own.c, own.d));
		APPEND(page->shapes, dm_shape, DM_PICTURE, fmin((double)width * height, INT32_MAX), box, density);
		return;
	}
	int filled = 1, stroked = 0, segments = 0;
	if (type == OBJECT_PATH) {
		segments = dm.FPDFPath_CountSegments(object);
		dm.FPDFPath_GetDrawMode(object, &filled, &stroked);
	}
	if (segments <= 5 && fminf(box.right - box.left, box.top - box.bottom) < 3) {
		APPEND(page->shapes, dm_shape, DM_LINEWORK, segments, box);
		return;
	}
	int ruled = stroked && add_edges(page, object, segments, own);
	if (!ruled) APPEND(page->shapes, dm_shape, DM_FIGURE, filled ? segments : 0, box);
}

static int is_bold(H font) {
	char name[128] = "";
	dm.FPDFFont_GetBaseFontName(font, name, sizeof name);
	return strcasestr(name, "bold") || strstr(name, "Black") || strstr(name, "-Medi") || strstr(name, "CMBX") || strstr(name, "SFBX");
}

static void add_run(dm_page *page, H text, int index, H object) {
	dm_matrix m = identity;
	dm.FPDFText_GetMatrix(text, index, &m);
	float size = dm.FPDFText_GetFontSize(text, index), along = hypotf(m.a, m.b);
	if (size < 0) along = -along; // A negative size turns the text over.
	H font = dm.FPDFTextObj_GetFont(object);
	int mode = dm.FPDFTextObj_GetTextRenderMode(object);
	unsigned red, green, blue, alpha = 255;
	dm.FPDFPageObj_GetFillColor(object, &red, &green, &blue, &alpha);

	static H last_font;
	static int last_bold;
	if (!page->runs.count || font != last_font) last_font = font, last_bold = is_bold(font);
	APPEND(page->runs, dm_run, (uintptr_t)font, fabsf(size * (m.a * m.d - m.b * m.c) / along), m.a / along, m.b / along, 0,
	       last_bold || mode == TEXT_FILL_STROKE, mode == TEXT_INVISIBLE || (mode == 0 && alpha == 0));
}

static void add_chars(dm_page *page, H text) {
	int count = dm.FPDFText_CountChars(text);
	if (count <= 0) return;
	dm_char *chars = grow(&page->chars, sizeof *chars, count);
	page->chars.count = count;
	H last = NULL;
	for (int i = 0; i < count; i++) {
		dm_char *c = &chars[i];
		*c = (dm_char){.code = dm.FPDFText_GetUnicode(text, i)};
		if (c->code <= ' ' && dm.FPDFText_IsHyphen(text, i) == 1) c->code = '-';
		H object = dm.FPDFText_GetTextObject(text, i);
		c->generated = !object || (c->code <= ' ' && dm.FPDFText_IsGenerated(text, i) == 1);
		if (c->generated) continue;
		if (object != last) add_run(page, text, i, last = object);
		FS_RECTF box = {0};
		double x = 0, y = 0;
		dm.FPDFText_GetLooseCharBox(text, i, &box);
		dm.FPDFText_GetCharOrigin(text, i, &x, &y);
		c->run = page->runs.count - 1;
		((dm_run *)page->runs.items)[c->run].length += c->code != ' ';
		c->box = (dm_rect){box.left, box.bottom, box.right, box.top};
		c->x = x, c->y = y;
		c->unmapped = dm.FPDFText_HasUnicodeMapError(text, i) == 1;
	}
}

// dm_open_page fills page, whose lists are reused from the page before.
int dm_open_page(dm_document *doc, int index, dm_page *page) {
	dm_real_fonts = doc->real_fonts;
	page->chars.count = page->runs.count = page->shapes.count = 0;
	if (!(page->handle = dm.FPDF_LoadPage(doc->handle, index))) return 0;
	FS_RECTF box = {0};
	dm.FPDF_GetPageBoundingBox(page->handle, &box);
	if (box.right <= box.left || box.top <= box.bottom) {
		// The crop box lies off the page. An empty one stands for the media box, once the page is parsed again.
		dm.FPDFPage_SetCropBox(page->handle, 0, 0, 0, 0);
		dm_close_page(page);
		if (!(page->handle = dm.FPDF_LoadPage(doc->handle, index))) return 0;
		dm.FPDF_GetPageBoundingBox(page->handle, &box);
	}
	page->box = (dm_rect){box.left, box.bottom, box.right, box.top};
	page->rotation = dm.FPDFPage_GetRotation(page->handle);
	page->annotations = dm.FPDFPage_GetAnnotCount(page->handle);
	dm_walk(page, add_shape, NULL);
	H text = dm.FPDFText_LoadPage(page->handle);
	if (!text) return 0;
	add_chars(page, text);
	dm.FPDFText_ClosePage(text);
	return 1;
}

void dm_close_page(dm_page *page) {
	if (page->handle) dm.FPDF_ClosePage(page->handle);
	page->handle = NULL;
}
