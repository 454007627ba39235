#pragma once
// The part of PDFium's public C API that is used, declared here because the library is
// loaded at run time and its packages carry no headers. Every handle is a void pointer.
#include "bridge.h"

typedef void *H;
typedef unsigned long UL;
typedef struct { float left, top, right, bottom; } FS_RECTF;
typedef struct { int version; const char **font_paths; void *isolate; unsigned slot; } FPDF_LIBRARY_CONFIG;
typedef struct { unsigned width, height; float x_dpi, y_dpi; unsigned bits; int colorspace, mark; } FPDF_IMAGEOBJ_METADATA;
typedef struct {
	int version;
	void *Release, *EnumFonts;
	H (*MapFont)(H, int, int, int, int, const char *, int *);
	void *GetFont;
	UL (*GetFontData)(H, H, unsigned, void *, UL);
	UL (*GetFaceName)(H, H, char *, UL);
	int (*GetFontCharset)(H, H);
	void (*DeleteFont)(H, H);
} FPDF_SYSFONTINFO;

enum { OBJECT_TEXT = 1, OBJECT_PATH, OBJECT_IMAGE, OBJECT_SHADING, OBJECT_FORM };
enum { TEXT_FILL_STROKE = 2, TEXT_INVISIBLE = 3 };
enum { SEGMENT_LINE, SEGMENT_CURVE, SEGMENT_MOVE };
enum { ANNOT_WIDGET = 20, ANNOT_FLAG_HIDDEN = 2 };
enum { FIELD_COMBO = 4, FIELD_LIST };
enum { BITMAP_GREY = 1, BITMAP_BGR, BITMAP_BGRX, BITMAP_BGRA };
enum { RENDER_ANNOTATIONS = 1, RENDER_RGB_ORDER = 0x10 };
enum { SPACE_UNKNOWN, SPACE_DEVICE_GREY, SPACE_CAL_GREY = 4, SPACE_ICC = 7 };

#define PDFIUM_API(F) \
	F(void, FPDF_InitLibraryWithConfig, const FPDF_LIBRARY_CONFIG *) \
	F(FPDF_SYSFONTINFO *, FPDF_GetDefaultSystemFontInfo, void) \
	F(void, FPDF_SetSystemFontInfo, FPDF_SYSFONTINFO *) \
	F(H, FPDF_LoadCustomDocument, void *, const char *) \
	F(H, FPDF_LoadMemDocument64, const void *, size_t, const char *) \
	F(UL, FPDF_GetLastError, void) \
	F(void, FPDF_CloseDocument, H) \
	F(int, FPDF_GetPageCount, H) \
	F(int, FPDF_GetFormType, H) \
	F(int, FPDF_GetSecurityHandlerRevision, H) \
	F(UL, FPDF_GetMetaText, H, const char *, void *, UL) \
	F(H, FPDFDOC_InitFormFillEnvironment, H, void *) \
	F(void, FPDFDOC_ExitFormFillEnvironment, H) \
	F(int, FPDFDoc_GetAttachmentCount, H) \
	F(H, FPDFDoc_GetAttachment, H, int) \
	F(UL, FPDFAttachment_GetName, H, void *, UL) \
	F(int, FPDFAttachment_GetFile, H, void *, UL, UL *) \
	F(H, FPDF_LoadPage, H, int) \
	F(void, FPDF_ClosePage, H) \
	F(int, FPDF_GetPageBoundingBox, H, FS_RECTF *) \
	F(void, FPDFPage_SetCropBox, H, float, float, float, float) \
	F(int, FPDFPage_GetRotation, H) \
	F(int, FPDFPage_CountObjects, H) \
	F(H, FPDFPage_GetObject, H, int) \
	F(int, FPDFFormObj_CountObjects, H) \
	F(H, FPDFFormObj_GetObject, H, UL) \
	F(int, FPDFPageObj_GetType, H) \
	F(int, FPDFPageObj_GetMatrix, H, dm_matrix *) \
	F(int, FPDFPageObj_GetBounds, H, float *, float *, float *, float *) \
	F(int, FPDFPageObj_GetFillColor, H, unsigned *, unsigned *, unsigned *, unsigned *) \
	F(int, FPDFPath_CountSegments, H) \
	F(int, FPDFPath_GetDrawMode, H, int *, int *) \
	F(H, FPDFPath_GetPathSegment, H, int) \
	F(int, FPDFPathSegment_GetType, H) \
	F(int, FPDFPathSegment_GetPoint, H, float *, float *) \
	F(int, FPDFImageObj_GetImagePixelSize, H, unsigned *, unsigned *) \
	F(int, FPDFImageObj_GetImageMetadata, H, H, FPDF_IMAGEOBJ_METADATA *) \
	F(UL, FPDFImageObj_GetImageFilter, H, int, void *, UL) \
	F(H, FPDFTextObj_GetFont, H) \
	F(int, FPDFTextObj_GetTextRenderMode, H) \
	F(int, FPDFTextObj_SetTextRenderMode, H, int) \
	F(size_t, FPDFFont_GetBaseFontName, H, char *, size_t) \
	F(H, FPDFText_LoadPage, H) \
	F(void, FPDFText_ClosePage, H) \
	F(int, FPDFText_CountChars, H) \
	F(unsigned, FPDFText_GetUnicode, H, int) \
	F(H, FPDFText_GetTextObject, H, int) \
	F(int, FPDFText_IsGenerated, H, int) \
	F(int, FPDFText_IsHyphen, H, int) \
	F(int, FPDFText_HasUnicodeMapError, H, int) \
	F(double, FPDFText_GetFontSize, H, int) \
	F(int, FPDFText_GetMatrix, H, int, dm_matrix *) \
	F(int, FPDFText_GetLooseCharBox, H, int, FS_RECTF *) \
	F(int, FPDFText_GetCharOrigin, H, int, double *, double *) \
	F(int, FPDFPage_GetAnnotCount, H) \
	F(H, FPDFPage_GetAnnot, H, int) \
	F(void, FPDFPage_CloseAnnot, H) \
	F(int, FPDFAnnot_GetSubtype, H) \
	F(int, FPDFAnnot_GetFlags, H) \
	F(int, FPDFAnnot_SetFlags, H, int) \
	F(int, FPDFAnnot_GetRect, H, FS_RECTF *) \
	F(UL, FPDFAnnot_GetStringValue, H, const char *, void *, UL) \
	F(H, FPDFAnnot_GetFileAttachment, H) \
	F(int, FPDFAnnot_HasKey, H, const char *) \
	F(int, FPDFAnnot_GetObjectCount, H) \
	F(H, FPDFAnnot_GetObject, H, int) \
	F(H, FPDF_CreateNewDocument, void) \
	F(H, FPDFPage_New, H, int, double, double) \
	F(void, FPDFPage_InsertObject, H, H) \
	F(int, FPDFPage_RemoveObject, H, H) \
	F(int, FPDFAnnot_GetFormFieldType, H, H) \
	F(int, FPDFAnnot_GetFormFieldFlags, H, H) \
	F(UL, FPDFAnnot_GetFormFieldValue, H, H, void *, UL) \
	F(int, FPDFAnnot_GetOptionCount, H, H) \
	F(int, FPDFAnnot_IsOptionSelected, H, H, int) \
	F(UL, FPDFAnnot_GetOptionLabel, H, H, int, void *, UL) \
	F(H, FPDFBitmap_CreateEx, int, int, int, void *, int) \
	F(H, FPDFImageObj_GetBitmap, H) \
	F(H, FPDFImageObj_GetRenderedBitmap, H, H, H) \
	F(void, FPDFPageObj_SetBlendMode, H, const char *) \
	F(int, FPDFBitmap_GetWidth, H) \
	F(int, FPDFBitmap_GetHeight, H) \
	F(int, FPDFBitmap_GetStride, H) \
	F(int, FPDFBitmap_GetFormat, H) \
	F(void *, FPDFBitmap_GetBuffer, H) \
	F(int, FPDF_PageToDevice, H, int, int, int, int, int, double, double, int *, int *) \
	F(void, FPDFBitmap_Destroy, H) \
	F(void, FPDF_FFLDraw, H, H, H, int, int, int, int, int, int) \
	F(void, FPDF_RenderPageBitmap, H, H, int, int, int, int, int, int)

#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
extern struct dm_api { PDFIUM_API(DECLARE) } dm;

// A visitor gets each object of a page, with the matrix from the form that holds it to the page.
typedef void dm_visitor(dm_page *page, H object, int type, dm_matrix outer, void *state);
void dm_walk(dm_page *page, dm_visitor *visit, void *state);
dm_matrix dm_concat(dm_matrix first, dm_matrix then);

UL dm_appearance_text(dm_document *doc, H annotation, uint16_t *buffer, UL size);

// dm_real_fonts is the choice of the document whose page was opened last. Fonts load with a page.
extern int dm_real_fonts;
