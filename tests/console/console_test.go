package console

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/ocr/raster"
	"github.com/docmesh/docmesh/libs/pipetest"
)

const (
	// phrase stands in the middle of a line of scan-zh.jpg.
	phrase      = "印章和签字"
	hostileName = `<img src=x onerror="window.ran=1">&amp;.html`
	hostileText = `<img src=x onerror="window.ran=1">`
	hostilePage = `<!doctype html><script>window.ran=1</script><p>aardvarks &lt;img src=x onerror="window.ran=1"&gt;</p>`
)

// visit is one user's session, whose steps build on each other.
type visit struct {
	stack
	*browser
}

func TestConsole(t *testing.T) {
	v := visit{newStack(t).withGateway(t), openBrowser(t)}
	v.start(t, "fetcher", "classifier", "writer", "retry-scheduler", "dlq-archiver")
	step := func(name string, do func(*testing.T)) {
		if !t.Run(name, do) {
			t.FailNow()
		}
	}
	step("a token is required", v.signIn)
	step("dropped files become tasks", v.upload)
	step("work that waits is shown, cancelled and started again", v.watchWaiting)
	v.start(t, "ocr")
	step("a hostile name and text stay text", v.showHostileFile)
	step("dead letters are replayed and discarded", v.replay)
	step("a Chinese phrase is marked at its place on the scan", v.findPhrase)
	step("a turned and skewed scan in an archive is shown upright", v.showTurnedMember)
	step("a page that was turned back from does not arrive later", v.turnBack)
	step("a field is marked at its place on a text page", v.showField)
	step("a view that is being left does not change the next one's address", v.leaveBusyView)
	step("the pipeline shows what was done", v.watchFigures)
	step("a task is deleted", v.remove)
	step("a deletion that ends late leaves the user where they are", v.leaveWhileDeleting)
	step("a reader gets no buttons that change things", v.onlyRead)

	requests, complaints := v.seen()
	assert.Empty(t, complaints)
	require.NotEmpty(t, requests)
	for _, address := range requests {
		// Chromium's own controls, such as the date picker, draw their icons from data URLs.
		local := strings.HasPrefix(strings.TrimPrefix(address, "blob:"), v.url+"/") || strings.HasPrefix(address, "data:")
		assert.True(t, local, "%s is outside the origin", address)
		assert.NotContains(t, address, v.settings.Token)
	}
	step("a gateway without PDFium and Redis says what is missing", v.doWithout)
	step("the policy refuses markup", func(t *testing.T) {
		refusal := run(t, v.browser, chromedp.Evaluate[string](`try { document.body.innerHTML = "<b>" } catch (error) { error.message }`))
		assert.Contains(t, refusal, "TrustedHTML")
	})
}

func (v visit) open(t *testing.T, fragment string) {
	t.Helper()
	v.do(t, chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`location.hash = %q`, fragment)))
}

func (v visit) openTask(t *testing.T, name string) {
	t.Helper()
	v.open(t, "/tasks")
	v.see(t, "h1", "Tasks")
	v.click(t, "td.name a", name)
	v.see(t, "h1", name)
}

// readUnder photographs a mark on the page image, and has the pipeline read what lies under it.
func (v visit) readUnder(t *testing.T, mark string) string {
	t.Helper()
	await[bool](t, v.browser, ".sheet:has(img) "+mark, "", `(e.scrollIntoView({block: "nearest"}), true)`)
	v.do(t, chromedp.Evaluate[chromedp.Void](`document.querySelector(".sheet img").decode()`, chromedp.EvalAwaitPromise))
	photo := run(t, v.browser, chromedp.ScreenshotScale(chromedp.CSS(".sheet "+mark), 3))
	return v.read(t, "under.png", photo).Text
}

func (v visit) signIn(t *testing.T) {
	v.do(t, chromedp.Navigate(v.url+"/#/tasks"))
	v.fill(t, "[name=token]", "not-the-token")
	v.see(t, "[role=alert]", "The token is not known")
	v.screenshot(t, "sign-in")
	v.fill(t, "[name=token]", v.settings.Token)
	v.see(t, ".empty", "No tasks yet")
}

func (v visit) upload(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "inbox")
	require.NoError(t, os.Mkdir(folder, 0o700))
	for name, content := range map[string][]byte{
		hostileName: []byte(hostilePage), "cut-short.pdf": sample(t, "invoice.pdf")[:2000],
		".hidden": []byte("left out"), "~$open.docx": []byte("left out"), "Thumbs.db": []byte("left out"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	v.drop(t, samplePath(t, "invoice.pdf"))
	v.fill(t, "dialog [name=bizType]", "invoice")
	v.click(t, "dialog button", "Upload")
	v.see(t, ".batch", "1 of 1 file sent")
	await[bool](t, v.browser, "main [name=bizType]", "", `(e.value = "", e.dispatchEvent(new Event("input", {bubbles: true})))`)
	v.drop(t, samplePath(t, "scan-zh.jpg"), folder)
	v.see(t, ".batch", "4 of 4 files sent")
	v.see(t, "tr:has([data-status=SUCCESS])", "invoice.pdf")
	v.see(t, "tr:has([data-status=FAILED])", "The PDF is cut short")
	v.screenshot(t, "upload")

	v.click(t, "a", "See the last batch")
	v.see(t, ".batch", "2 of 3 ended")
	v.screenshot(t, "tasks")
	v.fill(t, "[name=name]", "CUT-")
	v.see(t, "tbody tr:only-child", "inbox/cut-short.pdf")
	assert.Contains(t, run(t, v.browser, chromedp.Location()), "name=CUT-")
	v.see(t, "[name=errorCode] option", "retries_exhausted")
}

func (v visit) watchWaiting(t *testing.T) {
	v.open(t, "/")
	v.see(t, "[data-stage=ocr][data-state=waiting] [data-figure=Lag]", "Lag1")
	v.openTask(t, "scan-zh.jpg")
	v.see(t, ".whereabouts [aria-current=step]", "OCR")
	v.screenshot(t, "waiting")
	v.click(t, "button", "Cancel")
	v.see(t, "h1 .badge", "Cancelled")
	v.click(t, "button", "Reprocess")
	v.see(t, ".whereabouts", "Run 2")
}

func (v visit) findPhrase(t *testing.T) {
	v.openTask(t, "scan-zh.jpg")
	v.see(t, "h1 .badge", "Success")
	v.press(t, "/")
	v.enter(t, phrase)
	assert.Equal(t, phrase, v.see(t, ".hits mark", ""))
	assert.Equal(t, phrase, v.see(t, "h1 q", ""))
	v.screenshot(t, "search")
	v.click(t, ".hits a", "scan-zh.jpg")
	// The link alone must bring all of it back.
	v.see(t, "h1", "scan-zh.jpg")
	v.do(t, chromedp.Reload())
	assert.Equal(t, phrase, v.see(t, ".text mark", ""))
	assert.Equal(t, phrase, v.readUnder(t, ".hit"))
	assert.Equal(t, 1, v.count(t, ".hit"))
	v.screenshot(t, "scan")
}

func (v visit) showTurnedMember(t *testing.T) {
	scan, err := jpeg.Decode(bytes.NewReader(sample(t, "scan-zh.jpg")))
	require.NoError(t, err)
	grey := raster.From(scan).Grey()
	view := grey.Bounds().Around(95 * math.Pi / 180)
	size := image.Rect(0, 0, int(view.Width), int(view.Height))
	turned := grey.Sample(view, size.Dx(), size.Dy())

	var archive bytes.Buffer
	members := zip.NewWriter(&archive)
	note, err := members.Create("note.txt")
	require.NoError(t, err)
	fmt.Fprint(note, "The scan follows.")
	picture, err := members.Create("turned.png")
	require.NoError(t, err)
	require.NoError(t, png.Encode(picture, &image.Gray{Pix: turned.Pix, Stride: turned.Stride, Rect: size}))
	require.NoError(t, members.Close())

	id := v.read(t, "scans.zip", archive.Bytes()).TaskID
	v.open(t, "/tasks/"+id+"?q="+phrase)
	v.see(t, ".flowing .text", "The scan follows.")
	assert.Contains(t, v.call(t, http.StatusBadRequest, http.MethodGet, "/v1/tasks/"+id+"/pages/1/image", nil).Message, "no fixed layout")
	assert.Contains(t, v.call(t, http.StatusBadRequest, http.MethodGet, "/v1/tasks/"+id+"/pages/3/image", nil).Message, "ends before page 3")
	v.press(t, "]")
	v.see(t, ".about", "turned.png")
	assert.Equal(t, phrase, v.readUnder(t, ".hit"))
	v.screenshot(t, "turned")
}

// The turn back comes before the answer to the turn away, since one script makes both.
func (v visit) turnBack(t *testing.T) {
	v.see(t, ".about", "turned.png")
	await[bool](t, v.browser, ".toolbar [aria-label=Page]", "",
		`([1, 2].every(page => (e.value = page, e.dispatchEvent(new Event("change")))),
		 document.querySelector(".about").replaceChildren(), true)`)
	assert.Contains(t, v.see(t, ".about:not(:empty)", ""), "turned.png")
}

func (v visit) showField(t *testing.T) {
	v.openTask(t, "invoice.pdf")
	v.click(t, ".fields button", "invoice_number")
	assert.Equal(t, "INV-2024-0517", v.readUnder(t, ".value.chosen"))
	v.fill(t, ".toolbar [type=search]", `"thirty days"`)
	v.see(t, ".text mark", "thirty days")
	await[bool](t, v.browser, ".toolbar [type=search]", "", `(e.blur(), true)`)
	v.screenshot(t, "invoice")
	v.click(t, "#theme", "")
	v.screenshot(t, "invoice-dark")
	v.click(t, "#theme", "")
}

// A page image can arrive between a change of address and the browser's event for it. Typing stands in for the image.
func (v visit) leaveBusyView(t *testing.T) {
	await[bool](t, v.browser, ".toolbar [type=search]", "", `(location.hash = "/search?q=aardvark", e.dispatchEvent(new Event("input")))`)
	assert.Equal(t, "aardvark", v.see(t, "h1 q", ""))
}

func (v visit) showHostileFile(t *testing.T) {
	v.fill(t, "#search input", "aardvark")
	assert.Equal(t, "aardvarks "+hostileText, v.see(t, ".snippet", "aardvark"))
	v.click(t, ".hits a", hostileName)
	assert.Equal(t, "inbox/"+hostileName, v.see(t, "h1 bdi", ""))
	assert.Equal(t, "aardvarks", v.see(t, ".text mark", ""))
	v.see(t, ".text", hostileText)
	v.screenshot(t, "hostile")

	v.click(t, "button", "Download")
	var saved []string
	pipetest.Await(t, "the file is saved", func() bool {
		saved, _ = filepath.Glob(filepath.Join(v.downloads, "*.html"))
		return len(saved) == 1
	})
	pipetest.Await(t, "the file is whole", func() bool {
		content, _ := os.ReadFile(saved[0])
		return string(content) == hostilePage
	})
	assert.Zero(t, v.count(t, "main img"))
	assert.False(t, run(t, v.browser, chromedp.Evaluate[bool](`"ran" in window`)))
}

func (v visit) replay(t *testing.T) {
	key := pipetest.Name() + "/late.docx"
	v.call(t, http.StatusOK, http.MethodPost, "/v1/tasks", fmt.Appendf(nil, `{"taskId": "late/1?#", "storageKey": %q}`, key))
	v.openTask(t, key)
	v.see(t, "[role=alert] code", "not_found")
	v.screenshot(t, "failed")
	v.click(t, "a", "Dead letters like it")
	v.see(t, "td.name", key)
	v.see(t, ".causes", "corrupt")
	v.screenshot(t, "dead-letters")
	v.click(t, "td button", "Record")
	v.see(t, "dialog pre", key)
	v.click(t, "dialog button", "Close")

	v.objects.Put(t, key, sample(t, "contract-zh.docx"))
	v.click(t, ".causes [aria-current] button", "Replay all")
	v.see(t, ".toast", "1 dead letter replayed")
	_, actions, err := v.request(t, http.MethodGet, "/v1/actions?pageSize=1", nil)
	require.NoError(t, err)
	assert.Regexp(t, `ReplayDeadLetters.*rate\\": ?100\b`, string(actions))
	v.see(t, "td.name", "cut-short.pdf")
	v.click(t, ".causes button", "Discard all")
	v.see(t, "dialog", "Discard 1 dead letter?")
	unseen := v.call(t, http.StatusOK, http.MethodPost, "/v1/documents?fileName=unseen.pdf", sample(t, "invoice.pdf")[:1000]).TaskID
	require.Equal(t, "FAILED", v.call(t, http.StatusOK, http.MethodGet, "/v1/tasks/"+unseen+"?wait=120s", nil).Status)
	v.click(t, "dialog button", "Discard")
	v.see(t, ".toast", "1 dead letter discarded")
	v.click(t, `tbody tr:only-child:has([href*="`+unseen+`"]) button`, "Discard")
	v.click(t, "dialog button", "Discard")
	v.see(t, ".empty", "No open dead letters")
	v.openTask(t, key)
	v.see(t, "h1 .badge", "Success")
	assert.Equal(t, "21.50", v.see(t, ".text td", "21.50"))
	v.see(t, ".timeline", "Replay")
	v.screenshot(t, "replayed")
	v.open(t, "/")
	v.see(t, "[data-stage=fetcher] [data-figure=Failures]", "Failures1")
	v.see(t, "[data-stage=classifier] [data-figure=Failures]", "Failures2")
}

// Lag comes from Kafka and the rest from Redis, seconds apart, so each figure needs its own wait.
func (v visit) watchFigures(t *testing.T) {
	v.open(t, "/")
	v.see(t, "[data-stage=ocr] [data-figure=Lag]", "Lag0")
	const beforeUnit = " "
	assert.Regexp(t, `^[\d.]+ (ms|s|min)$`, v.see(t, "[data-stage=ocr] [data-figure=p95] dd", beforeUnit))
	v.see(t, "[data-stage=writer] [data-figure=Rate]", "/min")
	v.screenshot(t, "pipeline")
}

func (v visit) remove(t *testing.T) {
	v.openTask(t, "cut-short.pdf")
	v.click(t, "button", "Delete")
	v.click(t, "dialog button", "Delete")
	v.see(t, "h1", "Tasks")
	assert.NotContains(t, v.see(t, "tbody", "invoice.pdf"), "cut-short.pdf")
}

// The user moves on in the same script that confirms, and so before the gateway can answer.
func (v visit) leaveWhileDeleting(t *testing.T) {
	v.openTask(t, hostileName)
	v.click(t, "button", "Delete")
	await[bool](t, v.browser, "dialog button", "Delete", `(document.querySelector("#toasts").replaceChildren(), e.click(), location.hash = "/upload", true)`)
	v.see(t, ".toast", "is deleted")
	assert.Contains(t, run(t, v.browser, chromedp.Location()), "#/upload")
}

func (v visit) onlyRead(t *testing.T) {
	secret := v.call(t, http.StatusOK, http.MethodPost, "/v1/tokens", []byte(`{"name": "auditor", "scopes": ["read"]}`)).Secret
	v.click(t, "#sign-out", "")
	v.fill(t, "[name=token]", secret)
	v.openTask(t, "late.docx")
	assert.Equal(t, "DownloadTextMarkdownJSON", v.see(t, ".heading .actions", ""))
	assert.Equal(t, 1, v.count(t, "nav [data-section=upload][hidden]"))

	v.call(t, http.StatusOK, http.MethodDelete, "/v1/tokens/auditor", nil)
	v.open(t, "/")
	v.see(t, ".sign-in [role=alert]", "was revoked")
}

func (v visit) doWithout(t *testing.T) {
	t.Setenv(native.DirVariable, t.TempDir())
	redis, err := url.Parse(v.settings.Redis.URL)
	require.NoError(t, err)
	link := pipetest.NewLink(t, redis.Host)
	link.Cut()
	redis.Host = link.Address()
	v.settings.Redis.URL, v.settings.Reader.Limits.Bytes = redis.String(), 10<<10
	v.stack = v.withGateway(t)

	v.do(t, chromedp.Navigate(v.url))
	v.fill(t, "[name=token]", v.settings.Token)
	v.see(t, ".notice", "since Redis did not answer")
	v.see(t, "[data-stage=writer] [data-figure=Lag]", "Lag0")
	v.openTask(t, "invoice.pdf")
	v.see(t, ".remarks", "PDFium is missing")
	v.see(t, ".sheet text", "INV-2024-0517")
	v.screenshot(t, "no-image")

	v.open(t, "/upload")
	v.see(t, ".drop", "up to 10 KiB")
	v.drop(t, samplePath(t, "scan-zh.jpg"))
	v.see(t, "td .bad", "larger than the limit of 10 KiB")
}
