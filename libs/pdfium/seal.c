#include <math.h>
#include <sys/param.h>

#include "api.h"

int dm_is_seal(const unsigned char *pixels, size_t count) {
	enum { HALF = 128, PALE = 180, VIVID = 60 };
	size_t inked = 0, coloured = 0;
	for (const unsigned char *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
		int darkest = MIN(pixel[0], MIN(pixel[1], pixel[2])), lightest = MAX(pixel[0], MAX(pixel[1], pixel[2]));
		if (pixel[3] < HALF || darkest >= PALE) continue;
		inked++;
		coloured += lightest - darkest > VIVID;
	}
	return 2 * inked < count && 4 * coloured > 3 * inked;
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
	}
	dm.FPDFBitmap_Destroy(bitmap);
}

void dm_thin_seals(dm_document *doc, dm_page *page) { dm_walk(page, thin, doc); }
