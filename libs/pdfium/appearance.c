#include "api.h"

// copy_text gives nothing if a font does not say which characters it draws.
static UL copy_text(H text, uint16_t *buffer, UL size) {
	int count = dm.FPDFText_CountChars(text);
	UL length = 0, room = size / sizeof *buffer;
	for (int i = 0; i < count; i++, length++) {
		if (dm.FPDFText_HasUnicodeMapError(text, i) == 1) return 0;
		if (length < room) buffer[length] = dm.FPDFText_IsHyphen(text, i) == 1 ? '-' : dm.FPDFText_GetUnicode(text, i);
	}
	return length * sizeof *buffer;
}

// dm_appearance_text writes the text that an annotation draws, like dm_string. PDFium reads text
// only from pages, so the annotation's objects are lent to a spare one. Removing an object from
// a page does not free it, so the annotation remains their owner.
UL dm_appearance_text(dm_document *doc, H annotation, uint16_t *buffer, UL size) {
	enum { SIDE = 1000 };
	// A list draws the choices that were not made too.
	if (dm.FPDFAnnot_HasKey(annotation, "Opt")) return 0;
	int count = dm.FPDFAnnot_GetObjectCount(annotation);
	if (count <= 0) return 0;
	if (!doc->spare) doc->spare_page = dm.FPDFPage_New(doc->spare = dm.FPDF_CreateNewDocument(), 0, SIDE, SIDE);
	if (!doc->spare_page) return 0;
	for (int i = 0; i < count; i++) dm.FPDFPage_InsertObject(doc->spare_page, dm.FPDFAnnot_GetObject(annotation, i));
	H text = dm.FPDFText_LoadPage(doc->spare_page);
	UL length = copy_text(text, buffer, size);
	dm.FPDFText_ClosePage(text);
	while (dm.FPDFPage_RemoveObject(doc->spare_page, dm.FPDFPage_GetObject(doc->spare_page, 0))) {}
	return length;
}
