#include <stdlib.h>
#include <string.h>

#include "api.h"

static void hide(dm_page *page, H object, int type, dm_matrix outer, void *state) {
	if (type != OBJECT_TEXT) return;
	dm_list *except = state;
	uintptr_t font = (uintptr_t)dm.FPDFTextObj_GetFont(object);
	for (size_t i = 0; i < except->count; i++) {
		if (((uintptr_t *)except->items)[i] == font) return;
	}
	dm.FPDFTextObj_SetTextRenderMode(object, TEXT_INVISIBLE);
}

void dm_hide_text(dm_page *page, const uintptr_t *except, int count) {
	dm_walk(page, hide, &(dm_list){(void *)except, count});
}

static void find_colour(dm_page *page, H object, int type, dm_matrix outer, void *state) {
	int *grey = state;
	unsigned red = 0, green = 0, blue = 0, alpha;
	if (!*grey) return;
	if (type != OBJECT_IMAGE) {
		dm.FPDFPageObj_GetFillColor(object, &red, &green, &blue, &alpha);
		*grey = red == green && green == blue;
		return;
	}
	char filter[32] = "";
	FPDF_IMAGEOBJ_METADATA image = {0};
	dm.FPDFImageObj_GetImageFilter(object, 0, filter, sizeof filter);
	// Asking for the colours of a JPEG 2000 picture would decode it.
	*grey = strcmp(filter, "JPXDecode") && dm.FPDFImageObj_GetImageMetadata(object, page->handle, &image) &&
	        (image.bits == 1 || (image.bits == 8 && (image.colorspace == SPACE_DEVICE_GREY ||
	                                                 image.colorspace == SPACE_CAL_GREY || image.colorspace == SPACE_ICC)));
}

int dm_is_grey(dm_page *page) {
	int grey = !page->annotations;
	dm_walk(page, find_colour, &grey);
	return grey;
}

int dm_render(dm_page *page, dm_view *view, unsigned char *pixels) {
	H bitmap = dm.FPDFBitmap_CreateEx(view->width, view->height, view->depth == 1 ? BITMAP_GREY : BITMAP_BGRX, pixels, view->width * view->depth);
	if (!bitmap) return 0;
	memset(pixels, 0xff, (size_t)view->width * view->height * view->depth);
	int flags = RENDER_ANNOTATIONS | (view->depth == 1 ? 0 : RENDER_RGB_ORDER);
	dm.FPDF_RenderPageBitmap(bitmap, page->handle, -view->left, -view->top, view->page_width, view->page_height, view->turns, flags);
	if (view->form) dm.FPDF_FFLDraw((H)view->form, bitmap, page->handle, -view->left, -view->top, view->page_width, view->page_height, view->turns, flags);
	dm.FPDFBitmap_Destroy(bitmap);
	return 1;
}

typedef struct { int x, y; } point;
typedef struct { dm_view *view; unsigned char *pixels; int fits, damaged; } paste_job;

static point to_view(dm_page *page, dm_view *view, double x, double y) {
	point p = {0};
	dm.FPDF_PageToDevice(page->handle, -view->left, -view->top, view->page_width, view->page_height, view->turns, x, y, &p.x, &p.y);
	return p;
}

// step finds the move in the view for each of count pixels from one corner to the next. It fails unless that is one pixel along an axis.
static int step(point from, point to, int count, point *move) {
	int dx = to.x - from.x, dy = to.y - from.y;
	*move = (point){(dx > 0) - (dx < 0), (dy > 0) - (dy < 0)};
	return (dx == 0) != (dy == 0) && abs(abs(dx + dy) - count) <= 1 + count / 1000;
}

static void copy_pixels(paste_job *job, H bitmap, point corner, point across, point down) {
	dm_view *view = job->view;
	int width = dm.FPDFBitmap_GetWidth(bitmap), height = dm.FPDFBitmap_GetHeight(bitmap), stride = dm.FPDFBitmap_GetStride(bitmap);
	int format = dm.FPDFBitmap_GetFormat(bitmap), depth = format == BITMAP_GREY ? 1 : format == BITMAP_BGR ? 3 : 4;
	int green = depth > 1, red = 2 * green;
	const unsigned char *source = dm.FPDFBitmap_GetBuffer(bitmap);
	if (!(job->fits = format <= BITMAP_BGRX)) return;
	// A corner lies between pixels; going backwards, the first pixel is the one before it.
	corner.x -= across.x < 0 || down.x < 0, corner.y -= across.y < 0 || down.y < 0;
	int along = across.x ? corner.x : corner.y, limit = across.x ? view->width : view->height, forwards = across.x + across.y > 0;
	int first = forwards ? -along : along - limit + 1, end = first + limit;
	if (first < 0) first = 0;
	if (end > width) end = width;
	ptrdiff_t move = ((ptrdiff_t)across.y * view->width + across.x) * view->depth;
	for (int row = 0; row < height && first < end; row++) {
		int x = corner.x + row * down.x + first * across.x, y = corner.y + row * down.y + first * across.y;
		if (x < 0 || y < 0 || x >= view->width || y >= view->height) continue;
		unsigned char *to = job->pixels + ((size_t)y * view->width + x) * view->depth;
		const unsigned char *from = source + (size_t)row * stride + first * depth;
		if (move == 1 && depth == 1) memcpy(to, from, end - first);
		else if (view->depth == 1) for (int n = end - first; n--; to += move, from += depth) *to = from[green];
		else for (int n = end - first; n--; to += move, from += depth) to[0] = from[red], to[1] = from[green], to[2] = from[0];
	}
}

// paste only checks that an object fits while job has no pixels.
static void paste(dm_page *page, H object, int type, dm_matrix outer, void *state) {
	paste_job *job = state;
	if (!job->fits || (type == OBJECT_TEXT && dm.FPDFTextObj_GetTextRenderMode(object) == TEXT_INVISIBLE)) return;
	dm_matrix m;
	unsigned width, height;
	job->fits = type == OBJECT_IMAGE && dm.FPDFPageObj_GetMatrix(object, &m) && dm.FPDFImageObj_GetImagePixelSize(object, &width, &height);
	if (!job->fits) return;
	m = dm_concat(m, outer);
	point corner = to_view(page, job->view, m.c + m.e, m.d + m.f), across, down;
	job->fits = step(corner, to_view(page, job->view, m.a + m.c + m.e, m.b + m.d + m.f), width, &across) &&
	            step(corner, to_view(page, job->view, m.e, m.f), height, &down) && !across.x != !down.x;
	if (!job->fits || !job->pixels) return;
	H bitmap = dm.FPDFImageObj_GetBitmap(object);
	job->damaged = !bitmap;
	if (!(job->fits = !job->damaged)) return;
	copy_pixels(job, bitmap, corner, across, down);
	dm.FPDFBitmap_Destroy(bitmap);
}

// dm_paste returns 1 if it drew the page, 0 if it cannot, and -1 for a picture that does not decode.
int dm_paste(dm_page *page, dm_view *view, unsigned char *pixels) {
	paste_job job = {view, NULL, !page->annotations};
	dm_walk(page, paste, &job);
	if (!job.fits) return 0;
	job.pixels = memset(pixels, 0xff, (size_t)view->width * view->height * view->depth);
	dm_walk(page, paste, &job);
	return job.damaged ? -1 : job.fits;
}
