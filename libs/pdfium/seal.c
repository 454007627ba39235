#include <math.h>

#include "api.h"

// is_seal tells red strokes on a clear ground from a patch, which is there to hide what is under it.
static int is_seal(H bitmap) {
	enum { HALF = 128, REDDER = 60 };
	if (dm.FPDFBitmap_GetFormat(bitmap) != BITMAP_BGRA) return 0;
	size_t width = dm.FPDFBitmap_GetWidth(bitmap), height = dm.FPDFBitmap_GetHeight(bitmap), inked = 0, red = 0;
	for (size_t y = 0; y < height; y++) {
		const unsigned char *pixel = (unsigned char *)dm.FPDFBitmap_GetBuffer(bitmap) + y * dm.FPDFBitmap_GetStride(bitmap);
		for (size_t x = 0; x < width; x++, pixel += 4) {
			if (pixel[3] < HALF) continue;
			inked++;
			red += pixel[2] > pixel[0] + REDDER && pixel[2] > pixel[1] + REDDER;
		}
	}
	return 2 * inked < width * height && 4 * red > 3 * inked;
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
	if (is_seal(bitmap)) dm.FPDFPageObj_SetBlendMode(object, "Darken");
	dm.FPDFBitmap_Destroy(bitmap);
}

void dm_thin_seals(dm_document *doc, dm_page *page) { dm_walk(page, thin, doc); }
