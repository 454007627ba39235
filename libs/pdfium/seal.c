#include <math.h>
#include <sys/param.h>

#include "api.h"

enum { HALF = 128 };

int dm_is_seal(const unsigned char *pixels, size_t count) {
	enum { PALE = 180, VIVID = 60 };
	size_t inked = 0, coloured = 0;
	for (const unsigned char *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
		int darkest = MIN(pixel[0], MIN(pixel[1], pixel[2])), lightest = MAX(pixel[0], MAX(pixel[1], pixel[2]));
		if (pixel[3] < HALF || darkest >= PALE) continue;
		inked++;
		coloured += lightest - darkest > VIVID;
	}
	return 2 * inked < count && 4 * coloured > 3 * inked;
}

// shows_paper looks for a light spot at the corners, edges and middle of a picture, on a small drawing of the page.
static int shows_paper(dm_page *page, dm_matrix m) {
	enum { SIDE = 256 };
	for (int spot = 0; spot < 9; spot++) {
		float u = 0.1f + 0.4f * (spot % 3), v = 0.1f + 0.4f * (spot / 3);
		dm_view view = {.width = 1, .height = 1, .depth = 1, .page_width = SIDE, .page_height = SIDE};
		dm.FPDF_PageToDevice(page->handle, 0, 0, SIDE, SIDE, 0, u * m.a + v * m.c + m.e, u * m.b + v * m.d + m.f, &view.left, &view.top);
		unsigned char level;
		if (dm_render(page, &view, &level) && level >= HALF) return 1;
	}
	return 0;
}

static void thin(dm_page *page, H object, int type, dm_matrix outer, void *state) {
	// From 1.5 to 8 cm across, in points.
	enum { SMALLEST = 42, LARGEST = 227 };
	dm_document *doc = state;
	dm_matrix m;
	if (type != OBJECT_IMAGE || !dm.FPDFPageObj_GetMatrix(object, &m)) return;
	m = dm_concat(m, outer);
	float side = fmaxf(hypotf(m.a, m.b), hypotf(m.c, m.d));
	if (!(side >= SMALLEST && side <= LARGEST)) return;
	H bitmap = dm.FPDFImageObj_GetRenderedBitmap(doc->handle, page->handle, object);
	if (!bitmap) return;
	size_t count = (size_t)dm.FPDFBitmap_GetWidth(bitmap) * dm.FPDFBitmap_GetHeight(bitmap);
	if (dm.FPDFBitmap_GetFormat(bitmap) == BITMAP_BGRA && dm_is_seal(dm.FPDFBitmap_GetBuffer(bitmap), count)) {
		dm.FPDFPageObj_SetBlendMode(object, "Darken");
		// A logo on a dark ground would vanish.
		if (!shows_paper(page, m)) dm.FPDFPageObj_SetBlendMode(object, "Normal");
	}
	dm.FPDFBitmap_Destroy(bitmap);
}

void dm_thin_seals(dm_document *doc, dm_page *page) { dm_walk(page, thin, doc); }
