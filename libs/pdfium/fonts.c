// PDFium drops text that draws no ink, so Chinese in a font that the file does not embed is
// lost unless some font stands in. A real one is tens of megabytes, which PDFium reads anew for
// each file. Documents that are only read therefore get a tiny font in which every character is a box.
#include <string.h>

#include "api.h"

static FPDF_SYSFONTINFO installed;
static struct { const void *data; UL size; } boxes;
int dm_real_fonts;

static H map_font(H self, int weight, int italic, int charset, int pitch, const char *face, int *exact) {
	enum { SHIFT_JIS = 128, HANGUL = 129, GB2312 = 134, BIG5 = 136 };
	int cjk = charset == SHIFT_JIS || charset == HANGUL || charset == GB2312 || charset == BIG5;
	H real = !cjk || dm_real_fonts ? installed.MapFont(self, weight, italic, charset, pitch, face, exact) : NULL;
	return real || !cjk ? real : &boxes;
}

static UL give(const void *data, UL length, void *buffer, UL size) {
	if (buffer && size >= length) memcpy(buffer, data, length);
	return length;
}

static UL get_font_data(H self, H font, unsigned table, void *buffer, UL size) {
	if (font != &boxes) return installed.GetFontData(self, font, table, buffer, size);
	return table ? 0 : give(boxes.data, boxes.size, buffer, size);
}

static UL get_face_name(H self, H font, char *buffer, UL size) {
	return font == &boxes ? give("Boxes", sizeof "Boxes", buffer, size) : installed.GetFaceName(self, font, buffer, size);
}

static int get_charset(H self, H font) { return font == &boxes ? 0 : installed.GetFontCharset(self, font); }

static void delete_font(H self, H font) {
	if (font != &boxes) installed.DeleteFont(self, font);
}

// dm_install_fonts keeps box_font.
void dm_install_fonts(const void *box_font, UL size) {
	boxes.data = box_font, boxes.size = size;
	FPDF_SYSFONTINFO *fonts = dm.FPDF_GetDefaultSystemFontInfo();
	installed = *fonts;
	fonts->MapFont = map_font;
	fonts->GetFontData = get_font_data;
	fonts->GetFaceName = get_face_name;
	fonts->GetFontCharset = get_charset;
	fonts->DeleteFont = delete_font;
	dm.FPDF_SetSystemFontInfo(fonts);
}
