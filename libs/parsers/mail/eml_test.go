package mail_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/document"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/parsers/format"
	"github.com/docmesh/docmesh/libs/parsers/mail"
	"github.com/docmesh/docmesh/libs/parsers/parsertest"
	"github.com/docmesh/docmesh/libs/parsers/picture"
	"github.com/docmesh/docmesh/libs/parsers/plain"
)

var formats = []format.Format{mail.MSG, mail.EML, picture.PNG, plain.Text}

const (
	from      = "From: ann@example.com\n"
	headers   = from + "MIME-Version: 1.0\n"
	gbkAmount = "\xba\xcf\xcd\xac\xbd\xf0\xb6\xee" // 合同金额
)

func multipart(kind string, parts ...string) string {
	return "Content-Type: multipart/" + kind + "; boundary=" + kind + "\n\n--" + kind + "\n" +
		strings.Join(parts, "\n--"+kind+"\n") + "\n--" + kind + "--\n"
}

func encoded(header string, content []byte) string {
	return header + "\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString(content)
}

func parse(t *testing.T, source string) *document.Document {
	t.Helper()
	return parsertest.Parse(t, parsertest.File([]byte(source)), formats...)
}

func TestHeaders(t *testing.T) {
	doc := parse(t, "X-Mailer: any\r\nSubject: =?gb2312?B?us/N?= =?gb2312?B?rA==?=\r\n =?utf-8?Q?_caf=C3=A9?=\r\nFrom: "+gbkAmount+" <a@example.com>\r\n"+
		"Date: Tue, 28 May 2024 10:00:00 +0800\r\n\r\nHello")
	assert.Equal(t, document.Metadata{Title: "合同 café", Author: "合同金额 <a@example.com>", Created: "2024-05-28T10:00:00+08:00", PageCount: 1}, doc.Metadata)
	assert.Equal(t, "Subject: 合同 café\nFrom: 合同金额 <a@example.com>\nDate: Tue, 28 May 2024 10:00:00 +0800\nHello", doc.Text())
}

func TestCharacterSplitBetweenQuotedWords(t *testing.T) {
	assert.Equal(t, "合同 A", parse(t, headers+"Subject: =?gb2312?Q?=BA=CF=CD?=\n =?gb2312?Q?=AC_A?=\n\nHello").Metadata.Title)
}

func TestLinesThatEndInCarriageReturns(t *testing.T) {
	assert.Equal(t, from+"Pay", parse(t, "MIME-Version: 1.0\rFrom: ann@example.com\r\rPay").Text())
}

func TestBodies(t *testing.T) {
	const html, text = "Content-Type: text/html\n\n", "Content-Type: text/plain\n\n"
	for name, test := range map[string]struct{ body, want string }{
		"HTML only":              {html + "<style>x</style><table><tr><td>a<td>b</table>", "a\tb"},
		"a declared charset":     {"Content-Type: text/plain; charset=koi8-r\nContent-Transfer-Encoding: quoted-printable\n\n=C4=\n=C1", "да"},
		"no declared charset":    {"\n" + gbkAmount, "合同金额"},
		"a false claim of ASCII": {"Content-Type: text/plain; charset=US-ASCII\n\n" + gbkAmount, "合同金额"},
		"alternatives":           {multipart("alternative", text+"*Pay* now 合同", html+"<b>Pay</b> now <i>合</i>同"), "Pay now 合同"},
		"alternatives that vary": {multipart("alternative", text+"Pay by Friday", html+"<p></p>"), "Pay by Friday"},
		"padding in the middle":  {"Content-Transfer-Encoding: base64\n\nUGE=\neSBub3c=", "Pay now"},
		"stray equals signs":     {"Content-Transfer-Encoding: quoted-printable\n\na = b\x01\nc=3Dd", "a = b\nc=d"},
		"parts that never come":  {"Content-Type: multipart/mixed; boundary=b\n\nPay", "Pay"},
		"a signed message":       {multipart("signed", text+"Pay", "Content-Type: application/pkcs7-signature\n\nxx"), "Pay"},
		"flowed lines":           {"Content-Type: text/plain; format=flowed\n\nPay \r\nnow\r\n> as \r\n> agreed \r\n From Ann \r\n-- \r\nBob", "Pay now\n> as agreed \nFrom Ann \n-- \nBob"},
		"flowed Chinese":         {"Content-Type: text/plain; format=Flowed; DelSp=Yes\n\n合同金 \n额 is  \ndue", "合同金额 is due"},
		"UTF-7":                  {"Content-Type: text/plain; charset=UTF-7\n\n+VAhUDA- 1 +- 1 +AD0 +AKM-2", "合同 1 + 1 = £2"},
		"a false claim of UTF-7": {"Content-Type: text/plain; charset=utf-7\n\n合同 +A", "合同 +A"},
		"HZ":                     {"Content-Type: text/plain; charset=hz-gb-2312\n\n~{:OM,~}", "合同"},
		"words like uuencode's":  {"\nbegin 100 days on\nand then\nend", "begin 100 days on\nand then\nend"},
		"a broken content type":  {"Content-Type: ;;=\n\nPay", "Pay"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := parse(t, headers+test.body)
			assert.Equal(t, from+test.want, doc.Text())
			assert.Empty(t, doc.Members)
		})
	}
}

func withAttachments(tb testing.TB) string {
	tb.Helper()
	return headers + multipart("mixed",
		multipart("related", "Content-Type: text/html\n\nSee <img src=cid:scan>", encoded("Content-Type: image/png\nContent-ID: <scan>", parsertest.PNG(tb, 200, 100))),
		encoded("Content-Type: text/plain; charset=iso-8859-1\nContent-Disposition: attachment; filename*=utf-8''%E5%90%88%E5%90%8C.txt", []byte(gbkAmount)),
		"Content-Type: message/rfc822\n\n"+headers+multipart("other", "\nForwarded", "Content-Type: text/plain; name=\""+gbkAmount+".txt\"\n\ninner"),
		encoded(`Content-Type: application/octet-stream; name="=?utf-8?B?5Y+R56Wo?=.bin"`, []byte{1, 2, 3, 4, 5}),
	)
}

func TestAttachments(t *testing.T) {
	doc := parse(t, withAttachments(t))
	assert.Equal(t, from+"See \n\n合同金额\n\n"+from+"Forwarded\n\ninner", doc.Text())
	assert.Equal(t, []document.Scan{{Path: []int{0}, Inline: true}}, doc.Scans())
	require.Len(t, doc.Members, 4)
	assert.Equal(t, []document.Member{{Path: "合同.txt", Type: "txt"}, {Path: "message.eml", Type: "eml"}, {Path: "message.eml/合同金额.txt", Type: "txt"}}, doc.Members[:3])
	assert.Equal(t, "发票.bin", doc.Members[3].Path)
	assert.Equal(t, fault.Unsupported, doc.Members[3].Error.Code)
}

func TestAMessageCutShortSaysSo(t *testing.T) {
	whole := headers + multipart("mixed", "\nfirst", "\nsecond part")
	doc := parse(t, whole[:len(whole)-15])
	assert.Contains(t, doc.Text(), "first")
	require.Len(t, doc.Members, 1)
	assert.Equal(t, fault.Corrupt, doc.Members[0].Error.Code)
}

func TestABodyInAnUnknownEncodingIsListed(t *testing.T) {
	doc := parse(t, headers+"\n\xd1\xf7\xb8\xf2 \xed\xe0 \xee\xef\xeb\xe0\xf2\xf3")
	assert.Equal(t, strings.TrimSpace(from), doc.Text())
	require.Len(t, doc.Members, 1)
	assert.Equal(t, fault.Unsupported, doc.Members[0].Error.Code)
}

func TestExchangeSubjectInUTF7(t *testing.T) {
	assert.Equal(t, "合同", parse(t, headers+"Subject: =?unicode-1-1-utf-7?Q?+VAhUDA-?=\n\nHello").Metadata.Title)
}

func TestSevenBitFormsThatAreNotReadAreListed(t *testing.T) {
	const file = "begin 644 the bill.txt\r\n#0V%T\r\n`\r\nend\r\n"
	for name, test := range map[string]struct{ body, member string }{
		"a uuencoded file in the body": {"\nPay\r\n" + file, "the bill.txt"},
		"a uuencoded part":             {multipart("mixed", "\nPay", "Content-Type: text/plain; name=a.txt\nContent-Transfer-Encoding: x-uuencode\n\n"+file), "a.txt"},
		"broken UTF-7":                 {multipart("mixed", "\nPay", "Content-Type: text/plain; charset=utf-7\n\n+VAhU-"), "body"},
		"ISO-2022-KR":                  {multipart("mixed", "\nPay", "Content-Type: text/plain; charset=iso-2022-kr\n\n\x1b$)C\x0e0h>`\x0f"), "body"},
	} {
		t.Run(name, func(t *testing.T) {
			doc := parse(t, headers+test.body)
			assert.Equal(t, from+"Pay", doc.Text())
			require.Len(t, doc.Members, 1)
			assert.Equal(t, test.member, doc.Members[0].Path)
			assert.Equal(t, fault.Unsupported, doc.Members[0].Error.Code)
		})
	}
}

func TestMailbox(t *testing.T) {
	const separator = "From ann@example.com Tue May 28 10:00:00 2024\n"
	doc := parse(t, separator+headers+multipart("mixed", "\none")+"\n"+separator+headers+"\ntwo")
	assert.Equal(t, from+"one\n\n"+from+"two", doc.Text())
}

func TestATypedMemoIsText(t *testing.T) {
	assert.Equal(t, "txt", parse(t, "From: Ann\nTo: Bob\nRe: Rent\n\nPay").Type)
	assert.Equal(t, "txt", parse(t, "Received: 5 boxes\nShipped: 3\n").Type)
}

func TestEncryptedMessages(t *testing.T) {
	for _, body := range []string{
		encoded("Content-Type: application/pkcs7-mime; smime-type=enveloped-data", []byte{1}),
		multipart("encrypted", "Content-Type: application/pgp-encrypted\n\nVersion: 1"),
	} {
		assert.Equal(t, fault.Encrypted, parsertest.Refusal(t, parsertest.File([]byte(headers+body)), formats...).Code)
	}
}

func FuzzEML(f *testing.F) { parsertest.Fuzz(f, mail.EML, []byte(withAttachments(f))) }
