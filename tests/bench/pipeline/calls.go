package pipeline

import "strings"

// A call is a command line, or else a method, a path and a body. timeCalls fills in the words in capitals.
// After " => " comes something that the answer must hold, so that a call which did nothing is not timed as quick.
type call string

func (c call) name() string {
	name, _, _ := strings.Cut(string(c), " => ")
	return "`" + name + "`"
}

var (
	// interactive calls are what a person waits for, however much is stored.
	interactive = []call{
		"status TASK => SUCCESS",
		"status --batch HISTORY => SUCCESS",
		"status => SUCCESS",
		"status --name absent",
		"status --status CANCELLED --biz-type absent",
		"search supplier => supplier",
		"search NUMBER => NUMBER",
		"search supplier --batch HISTORY => supplier",
		`GET /v1/tasks/TASK => SUCCESS`,
		`GET /v1/tasks?pageSize=1000 => nextPageToken`,
		`GET /v1/tasks?errorCode=corrupt => corrupt`,
		`GET /v1/batches/HISTORY => SUCCESS`,
		`GET /v1/search?q=NUMBER => NUMBER`,
		`GET /v1/search?q=absent`,
		`GET /v1/search?q="the+of+and+to+in"`,
	}
	reads = []call{
		"extract FILE => Contract number",
		"extract --json FOLDER => SUCCESS",
		"plan --rate 6000 FOLDER => classifier",
		"get TASK => Contract number",
		"get --original TASK => %PDF",
		"export --batch HISTORY => SUCCESS",
		"dlq list => corrupt",
		"dlq list --by-cause => corrupt",
		"dlq show 1 => corrupt",
		"token list",
		"audit",
		"rules check RULES",
		"rules show invoice => fields",
		"models",
		"migrate",
		"completion bash => docmesh",
		`GET /v1/tasks/TASK/watch => SUCCESS`,
		`GET /v1/tasks/TASK/result => Contract number`,
		`GET /v1/tasks/TASK/file => %PDF`,
		`GET /v1/tasks/TASK/pages/1/image`,
		`POST /v1/bulk/wait {"taskIds":IDS} => SUCCESS`,
		`POST /v1/bulk/find-accepted {"taskIds":IDS} => batch`,
		`GET /v1/dead-letters => corrupt`,
		`GET /v1/dead-letter-causes => corrupt`,
		`GET /v1/dead-letters/1 => corrupt`,
		`GET /v1/tokens`,
		`GET /v1/actions`,
		`GET /v1/session`,
		`GET /v1/pipeline => fetcher`,
	}
	// trips watch the pipeline for a set time, or go through it, and are made once.
	trips = []call{
		"lag => fetcher",
		"doctor",
		"submit --wait --json UNREAD => SUCCESS",
		"submit --wait --json --batch NAME-folder FOLDER => SUCCESS",
	}
	// changes are made in this order with the fetcher stopped, so that there is something to cancel.
	changes = []call{
		`POST /v1/documents BYTES => NEW`,
		`POST /v1/tasks {"taskId":"NAME","storageKey":"KEY"} => NEW`,
		`POST /v1/bulk/submit {"tasks":SUBMISSIONS} => NEW`,
		`POST /v1/bulk/submit-prefix {"prefix":"NAME/","batchId":"NAME-api"} => NEW`,
		"submit --json --prefix NAME/ --batch NAME-prefix => NEW",
		`POST /v1/bulk/cancel {"filter":{"batchId":"NAME-api"}} => taskId`,
		"cancel --json --batch NAME-prefix => taskId",
		`POST /v1/bulk/reprocess {"filter":{"batchId":"RECENT"}} => taskId`,
		"reprocess --json --rate 0 --batch NAME-folder => taskId",
		`POST /v1/bulk/replay {"filter":{"batchId":"BROKEN1"}} => taskId`,
		"dlq replay --json --rate 0 --batch BROKEN2 => taskId",
		`POST /v1/bulk/discard {"filter":{"batchId":"BROKEN3"}} => taskId`,
		"dlq discard --json --batch BROKEN4 => taskId",
		`POST /v1/bulk/delete {"filter":{"batchId":"RECENT"}} => taskId`,
		"delete --json --yes --batch NAME-folder => taskId",
		`DELETE /v1/tasks/TASK => taskId`,
		`POST /v1/tokens {"name":"NAME-api","scopes":["read"]} => secret`,
		`DELETE /v1/tokens/NAME-api`,
		"token create NAME --scope read",
		"token revoke NAME",
	}
)
