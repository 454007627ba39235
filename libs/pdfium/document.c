#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "_cgo_export.h"
#include "api.h"

struct dm_api dm;

// dm_load returns NULL, or what went wrong. PDFium keeps the fonts string.
const char *dm_load(const char *library, const char *fonts) {
	void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
	if (!handle) return dlerror();
#define RESOLVE(result, name, ...) if (!(dm.name = dlsym(handle, #name))) return "it is too old to have " #name;
	PDFIUM_API(RESOLVE)

#ifdef M_MXFAST
	// Closing a page frees thousands of small objects, which glibc's fast bins would only merge again later.
	mallopt(M_MXFAST, 0);
#endif
	static const char *font_paths[2];
	font_paths[0] = fonts;
	FPDF_LIBRARY_CONFIG config = {.version = 2, .font_paths = font_paths};
	dm.FPDF_InitLibraryWithConfig(&config);
	return NULL;
}

static int read_block(void *reader, UL position, unsigned char *buffer, UL size) {
	return docmeshReadBlock((uintptr_t)reader, position, buffer, size);
}

// dm_open reads from doc->memory if that is set, else through reader. It returns PDFium's error code.
UL dm_open(dm_document *doc, uintptr_t reader) {
	doc->access.read = read_block;
	doc->access.reader = (void *)reader;
	doc->handle = doc->memory ? dm.FPDF_LoadMemDocument64(doc->memory, doc->access.size, NULL)
	                          : dm.FPDF_LoadCustomDocument(&doc->access, NULL);
	return doc->handle ? 0 : dm.FPDF_GetLastError();
}

void dm_close(dm_document *doc) {
	if (doc->spare_page) dm.FPDF_ClosePage(doc->spare_page);
	if (doc->spare) dm.FPDF_CloseDocument(doc->spare);
	if (doc->form) dm.FPDFDOC_ExitFormFillEnvironment(doc->form);
	if (doc->handle) dm.FPDF_CloseDocument(doc->handle);
	doc->spare_page = doc->spare = doc->form = doc->handle = NULL;
}

int dm_page_count(dm_document *doc) { return dm.FPDF_GetPageCount(doc->handle); }
int dm_form_type(dm_document *doc) { return dm.FPDF_GetFormType(doc->handle); }
int dm_security_revision(dm_document *doc) { return dm.FPDF_GetSecurityHandlerRevision(doc->handle); }
int dm_attachment_count(dm_document *doc) { return dm.FPDFDoc_GetAttachmentCount(doc->handle); }

// The form environment is made on first use, and has no callbacks: no script runs and no link is followed.
static H form(dm_document *doc) {
	doc->form_info.version = 1;
	if (!doc->form) doc->form = dm.FPDFDOC_InitFormFillEnvironment(doc->handle, &doc->form_info);
	return doc->form;
}

// An attachment belongs to an annotation of page or, without a page, to the document.
static H attachment(dm_document *doc, dm_page *page, int index) {
	if (!page) return dm.FPDFDoc_GetAttachment(doc->handle, index);
	H annotation = dm.FPDFPage_GetAnnot(page->handle, index);
	H file = dm.FPDFAnnot_GetFileAttachment(annotation);
	dm.FPDFPage_CloseAnnot(annotation);
	return file;
}

long dm_attachment(dm_document *doc, dm_page *page, int index, void *buffer, UL size) {
	UL length;
	return dm.FPDFAttachment_GetFile(attachment(doc, page, index), buffer, size, &length) ? (long)length : -1;
}

static UL field_value(H form, H annotation, void *buffer, UL size) {
	int type = dm.FPDFAnnot_GetFormFieldType(form, annotation);
	if (type < 0) return dm.FPDFAnnot_GetStringValue(annotation, "V", buffer, size);
	// A choice stores a code, and shows that code's label.
	int options = type == FIELD_COMBO || type == FIELD_LIST ? dm.FPDFAnnot_GetOptionCount(form, annotation) : 0;
	UL length = 0;
	for (int i = 0; i < options; i++) {
		if (!dm.FPDFAnnot_IsOptionSelected(form, annotation, i)) continue;
		UL room = size > length ? size - length : 0;
		length += dm.FPDFAnnot_GetOptionLabel(form, annotation, i, room ? (char *)buffer + length : NULL, room);
	}
	return length ? length : dm.FPDFAnnot_GetFormFieldValue(form, annotation, buffer, size);
}

// dm_string writes UTF-16LE strings, each ended by NUL, and returns the bytes that they need.
UL dm_string(dm_document *doc, dm_page *page, int what, int index, const char *key, void *buffer, UL size) {
	if (what == DM_META) return dm.FPDF_GetMetaText(doc->handle, key, buffer, size);
	if (what == DM_ATTACHMENT_NAME) return dm.FPDFAttachment_GetName(attachment(doc, page, index), buffer, size);
	H annotation = dm.FPDFPage_GetAnnot(page->handle, index);
	UL length;
	if (what == DM_APPEARANCE_TEXT) length = dm_appearance_text(doc, annotation, buffer, size);
	else if (what == DM_ANNOTATION_STATE) length = dm.FPDFAnnot_GetStringValue(annotation, "AS", buffer, size);
	else if (dm.FPDFAnnot_GetSubtype(annotation) == ANNOT_WIDGET) length = field_value(form(doc), annotation, buffer, size);
	else length = dm.FPDFAnnot_GetStringValue(annotation, "Contents", buffer, size);
	dm.FPDFPage_CloseAnnot(annotation);
	return length;
}

// dm_annotation_at describes the first annotation from index on that is not a link, and returns its index.
int dm_annotation_at(dm_document *doc, dm_page *page, int index, dm_annotation *out) {
	enum { ANNOT_LINK = 2 };
	for (; index < page->annotations; index++) {
		H annotation = dm.FPDFPage_GetAnnot(page->handle, index);
		if (!annotation) continue;
		*out = (dm_annotation){.subtype = dm.FPDFAnnot_GetSubtype(annotation)};
		if (out->subtype != ANNOT_LINK) {
			FS_RECTF box = {0};
			dm.FPDFAnnot_GetRect(annotation, &box);
			out->box = (dm_rect){box.left, box.bottom, box.right, box.top};
			out->flags = dm.FPDFAnnot_GetFlags(annotation);
		}
		if (out->subtype == ANNOT_WIDGET) {
			out->field_type = dm.FPDFAnnot_GetFormFieldType(form(doc), annotation);
			out->field_flags = dm.FPDFAnnot_GetFormFieldFlags(form(doc), annotation);
		}
		dm.FPDFPage_CloseAnnot(annotation);
		if (out->subtype != ANNOT_LINK) break;
	}
	return index;
}

void dm_hide_annotation(dm_page *page, int index) {
	H annotation = dm.FPDFPage_GetAnnot(page->handle, index);
	dm.FPDFAnnot_SetFlags(annotation, ANNOT_FLAG_HIDDEN);
	dm.FPDFPage_CloseAnnot(annotation);
}
