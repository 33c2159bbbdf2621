package upgrade_test

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	command "go.temporal.io/api/command/v1"
	common "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	history "go.temporal.io/api/history/v1"
	taskqueue "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/temporalproto"
	service "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
)

// runningWorkflows are the ids, without the namespace, of those that a capture leaves unfinished. A child follows its parent.
var runningWorkflows = []string{"refresh", "weekly-planned", "weekly", "monthly", "monthly-publish"}

func (s *shop) saveHistories(folder string) {
	for _, id := range runningWorkflows {
		var h history.History
		events := s.temporal.GetWorkflowHistory(s.t.Context(), s.Namespace+"-"+id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for events.HasNext() {
			event, err := events.Next()
			s.must(err)
			h.Events = append(h.Events, event)
		}
		text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&h)
		s.must(err)
		// The host's name is in identities and in the names of sticky queues.
		text = regexp.MustCompile(`"\d+@[^"]*"|"[^"]*:[0-9a-f-]{36}"`).ReplaceAll(text, []byte(`"worker"`))
		s.write(folder, "history-"+id+".json", append(bytes.ReplaceAll(text, []byte(`{"eventId"`), []byte("\n"+`{"eventId"`)), '\n'))
	}
}

// restoreWorkflows brings new runs to where the captured ones stood, and adds their ids to renames.
//
// Temporal cannot import a history, and an old one would have timed out. So the test stands in for the
// released worker, and answers each task as that one did. Today's worker then replays what it finds.
func (s *shop) restoreWorkflows(folder string, renames []string) ([]client.WorkflowRun, []string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), 90*time.Second)
	defer cancel()
	worker := releasedWorker{shop: s, renames: renames, polled: map[string][]byte{}}
	var runs []client.WorkflowRun
	for _, id := range runningWorkflows {
		h, err := client.HistoryFromJSON(bytes.NewReader(s.read(folder, "history-"+id+".json")), client.HistoryJSONOptions{})
		s.must(err)
		if started := h.Events[0].GetWorkflowExecutionStartedEventAttributes(); started.GetParentWorkflowExecution() == nil {
			var input []any
			for _, payload := range started.GetInput().GetPayloads() {
				input = append(input, converter.NewRawValue(payload))
			}
			run := s.startWorkflow(id, started.GetWorkflowType().GetName(), input...)
			runs, worker.renames = append(runs, run), append(worker.renames, started.GetOriginalExecutionRunId(), run.GetRunID())
		}
		for i, event := range h.Events {
			if task := event.GetWorkflowTaskCompletedEventAttributes(); task != nil {
				worker.completeWorkflowTask(ctx, s.Namespace+"-"+id, task, h.Events[i+1:])
			} else if activity := event.GetActivityTaskCompletedEventAttributes(); activity != nil {
				worker.completeActivity(ctx, s.Namespace+"-"+id, activity.GetResult())
			}
		}
	}
	for id := range worker.polled {
		s.t.Fatalf("the history of %s ends in the middle of a workflow task", id)
	}
	return runs, worker.renames
}

// releasedWorker answers tasks from a history.
type releasedWorker struct {
	*shop
	renames []string          // old and new ids in turn
	polled  map[string][]byte // the tokens of workflow tasks that wait for their turn, by workflow id
}

func (w *releasedWorker) queue() *taskqueue.TaskQueue {
	return &taskqueue.TaskQueue{Name: w.taskQueue(), Kind: enums.TASK_QUEUE_KIND_NORMAL}
}

func (w *releasedWorker) rename(text string) string {
	return strings.NewReplacer(w.renames...).Replace(text)
}

func (w *releasedWorker) renameIn(payloads *common.Payloads) *common.Payloads {
	for _, payload := range payloads.GetPayloads() {
		payload.Data = []byte(w.rename(string(payload.GetData())))
	}
	return payloads
}

// completeWorkflowTask gives the commands that made the events after a task.
func (w *releasedWorker) completeWorkflowTask(ctx context.Context, id string, task *history.WorkflowTaskCompletedEventAttributes, after []*history.HistoryEvent) {
	for w.polled[id] == nil {
		polled, err := w.temporal.WorkflowService().PollWorkflowTaskQueue(ctx, &service.PollWorkflowTaskQueueRequest{Namespace: client.DefaultNamespace, TaskQueue: w.queue()})
		w.must(err)
		if len(polled.GetTaskToken()) > 0 {
			w.polled[polled.GetWorkflowExecution().GetWorkflowId()] = polled.GetTaskToken()
		}
	}
	response := &service.RespondWorkflowTaskCompletedRequest{Namespace: client.DefaultNamespace, TaskToken: w.polled[id], SdkMetadata: task.GetSdkMetadata()}
	delete(w.polled, id)
	for _, event := range after {
		c := w.commandOf(event)
		if c == nil {
			break
		}
		response.Commands = append(response.Commands, c)
	}
	_, err := w.temporal.WorkflowService().RespondWorkflowTaskCompleted(ctx, response)
	w.must(err)
}

// commandOf returns the command that made an event, or nil.
func (w *releasedWorker) commandOf(event *history.HistoryEvent) *command.Command {
	if a := event.GetActivityTaskScheduledEventAttributes(); a != nil {
		return &command.Command{
			CommandType: enums.COMMAND_TYPE_SCHEDULE_ACTIVITY_TASK,
			Attributes: &command.Command_ScheduleActivityTaskCommandAttributes{ScheduleActivityTaskCommandAttributes: &command.ScheduleActivityTaskCommandAttributes{
				ActivityId: a.GetActivityId(), ActivityType: a.GetActivityType(), TaskQueue: w.queue(), Input: w.renameIn(a.GetInput()),
				ScheduleToCloseTimeout: a.GetScheduleToCloseTimeout(), StartToCloseTimeout: a.GetStartToCloseTimeout(),
				HeartbeatTimeout: a.GetHeartbeatTimeout(), RetryPolicy: a.GetRetryPolicy(),
			}},
		}
	}
	if a := event.GetStartChildWorkflowExecutionInitiatedEventAttributes(); a != nil {
		return &command.Command{
			CommandType: enums.COMMAND_TYPE_START_CHILD_WORKFLOW_EXECUTION,
			Attributes: &command.Command_StartChildWorkflowExecutionCommandAttributes{StartChildWorkflowExecutionCommandAttributes: &command.StartChildWorkflowExecutionCommandAttributes{
				WorkflowId: w.rename(a.GetWorkflowId()), WorkflowType: a.GetWorkflowType(), TaskQueue: w.queue(), Input: w.renameIn(a.GetInput()),
				ParentClosePolicy: a.GetParentClosePolicy(),
			}},
		}
	}
	return nil
}

func (w *releasedWorker) completeActivity(ctx context.Context, id string, result *common.Payloads) {
	server := w.temporal.WorkflowService()
	for {
		task, err := server.PollActivityTaskQueue(ctx, &service.PollActivityTaskQueueRequest{Namespace: client.DefaultNamespace, TaskQueue: w.queue()})
		w.must(err)
		if task.GetWorkflowExecution().GetWorkflowId() == id {
			_, err = server.RespondActivityTaskCompleted(ctx, &service.RespondActivityTaskCompletedRequest{
				Namespace: client.DefaultNamespace, TaskToken: task.GetTaskToken(), Result: w.renameIn(result),
			})
			w.must(err)
			return
		}
		// It is the unfinished step of an earlier history. A failure puts it back for today's worker.
		_, err = server.RespondActivityTaskFailed(ctx, &service.RespondActivityTaskFailedRequest{
			Namespace: client.DefaultNamespace, TaskToken: task.GetTaskToken(),
			Failure: temporal.GetDefaultFailureConverter().ErrorToFailure(errors.New("the released worker stopped")),
		})
		w.must(err)
	}
}
