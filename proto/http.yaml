# The HTTP form of each call. The gateway serves Upload, GetResult and GetFile with handlers
# of its own, since their bodies are files and text.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: docmesh.v1.TaskService.Upload
      post: /v1/documents
      body: data
    - selector: docmesh.v1.TaskService.SubmitTask
      post: /v1/tasks
      body: task
    - selector: docmesh.v1.TaskService.SubmitTasks
      post: /v1/bulk/submit
      body: "*"
    - selector: docmesh.v1.TaskService.SubmitPrefix
      post: /v1/bulk/submit-prefix
      body: "*"
    - selector: docmesh.v1.TaskService.FindAccepted
      post: /v1/bulk/find-accepted
      body: "*"
    - selector: docmesh.v1.TaskService.GetTask
      get: /v1/tasks/{task_id}
      response_body: task
    - selector: docmesh.v1.TaskService.WatchTask
      get: /v1/tasks/{task_id}/watch
      response_body: task
    - selector: docmesh.v1.TaskService.WaitTasks
      post: /v1/bulk/wait
      body: "*"
    - selector: docmesh.v1.TaskService.ListTasks
      get: /v1/tasks
    - selector: docmesh.v1.TaskService.GetBatch
      get: /v1/batches/{batch_id}
    - selector: docmesh.v1.TaskService.GetResult
      get: /v1/tasks/{task_id}/result
      response_body: result
    - selector: docmesh.v1.TaskService.GetFile
      get: /v1/tasks/{task_id}/file
      response_body: data
    - selector: docmesh.v1.TaskService.CancelTasks
      post: /v1/bulk/cancel
      body: "*"
      additional_bindings:
        - post: /v1/tasks/{task_id}/cancel
          body: "*"
    - selector: docmesh.v1.TaskService.ReprocessTasks
      post: /v1/bulk/reprocess
      body: "*"
      additional_bindings:
        - post: /v1/tasks/{task_id}/reprocess
          body: "*"
    - selector: docmesh.v1.TaskService.DeleteTasks
      post: /v1/bulk/delete
      body: "*"
      additional_bindings:
        - delete: /v1/tasks/{task_id}
    - selector: docmesh.v1.DeadLetterService.ListDeadLetters
      get: /v1/dead-letters
    - selector: docmesh.v1.DeadLetterService.CountDeadLetters
      get: /v1/dead-letter-causes
    - selector: docmesh.v1.DeadLetterService.GetDeadLetter
      get: /v1/dead-letters/{id}
      response_body: letter
    - selector: docmesh.v1.DeadLetterService.ReplayDeadLetters
      post: /v1/bulk/replay
      body: "*"
    - selector: docmesh.v1.DeadLetterService.DiscardDeadLetters
      post: /v1/bulk/discard
      body: "*"
    - selector: docmesh.v1.AccessService.CreateToken
      post: /v1/tokens
      body: "*"
    - selector: docmesh.v1.AccessService.ListTokens
      get: /v1/tokens
    - selector: docmesh.v1.AccessService.RevokeToken
      delete: /v1/tokens/{name}
    - selector: docmesh.v1.AccessService.ListActions
      get: /v1/actions
    - selector: docmesh.v1.SearchService.Search
      get: /v1/search
    - selector: docmesh.v1.ConsoleService.GetSession
      get: /v1/session
    - selector: docmesh.v1.ConsoleService.GetPipeline
      get: /v1/pipeline
    - selector: docmesh.v1.ConsoleService.GetPageImage
      get: /v1/tasks/{task_id}/pages/{page}/image
