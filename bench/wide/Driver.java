import com.fasterxml.jackson.databind.ObjectMapper;
import com.netflix.conductor.client.automator.TaskRunnerConfigurer;
import com.netflix.conductor.client.http.TaskClient;
import com.netflix.conductor.client.http.WorkflowClient;
import com.netflix.conductor.client.worker.Worker;
import com.netflix.conductor.common.metadata.tasks.Task;
import com.netflix.conductor.common.metadata.tasks.TaskResult;
import com.netflix.conductor.common.metadata.workflow.StartWorkflowRequest;
import com.netflix.conductor.common.run.Workflow.WorkflowStatus;
import com.netflix.conductor.common.run.WorkflowSummary;
import io.orkes.conductor.client.ApiClient;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/** Makes calls and does tasks through the Java SDK. official_test.go gives the arguments and describes the lines. */
public class Driver {
    /** One line from the benchmark. */
    public record Request(int id, String call, String subject, int n, String file) {}

    static final ObjectMapper JSON = new ObjectMapper();
    static final Map<String, Object> LOADED = new ConcurrentHashMap<>();

    static TaskResult step(Task task) {
        var input = task.getInputData();
        var result = new TaskResult(task);
        result.setStatus(TaskResult.Status.COMPLETED);
        return result.addOutputData("n", (int) input.get("n") + ((List<?>) input.get("data")).size());
    }

    @SuppressWarnings("deprecation") // executeWorkflow is the call that is measured
    static Object run(WorkflowClient workflows, Request request) throws Exception {
        if (!LOADED.containsKey(request.file())) {
            LOADED.put(request.file(), JSON.readValue(new File(request.file()), List.class));
        }
        var start = new StartWorkflowRequest().withName(request.subject()).withVersion(1)
                .withInput(Map.of("n", request.n(), "data", LOADED.get(request.file())));
        var result = workflows.executeWorkflow(start, "").get();
        var status = result.getStatus();
        var output = result.getOutput();
        while (status == WorkflowStatus.RUNNING) { // execute also returns at a WAIT
            Thread.sleep(10);
            var run = workflows.getWorkflow(result.getWorkflowId(), false);
            status = run.getStatus();
            output = run.getOutput();
        }
        if (status != WorkflowStatus.COMPLETED) {
            throw new IllegalStateException("the run " + result.getWorkflowId() + " is " + status);
        }
        return output;
    }

    static Map<String, Object> answer(WorkflowClient workflows, Request request) {
        try {
            return Map.of("id", request.id(), "value", switch (request.call()) {
                case "run" -> run(workflows, request);
                case "read" -> workflows.getWorkflow(request.subject(), true).getTasks().stream().map(Task::getOutputData).toList();
                case "search" -> workflows.search(request.subject()).getResults().stream().map(WorkflowSummary::getWorkflowId).toList();
                default -> throw new IllegalArgumentException(request.call());
            });
        } catch (Exception e) {
            return Map.of("id", request.id(), "error", e.toString());
        }
    }

    public static void main(String[] args) throws Exception {
        var client = ApiClient.builder().basePath(args[0]).readTimeout(120_000).build();
        var workflows = new WorkflowClient(client);
        new TaskRunnerConfigurer.Builder(new TaskClient(client), List.of(Worker.create("wide_step", Driver::step)))
                .withThreadCount(Integer.parseInt(args[2])).build().init();

        var connection = new Socket("127.0.0.1", Integer.parseInt(args[1]));
        connection.setTcpNoDelay(true);
        var replies = new PrintStream(connection.getOutputStream());
        var lines = new BufferedReader(new InputStreamReader(connection.getInputStream()));
        var threads = Executors.newCachedThreadPool();
        for (String line; (line = lines.readLine()) != null; ) {
            var request = JSON.readValue(line, Request.class);
            threads.execute(() -> replies.println(JSON.valueToTree(answer(workflows, request)).toString()));
        }
        System.exit(0);
    }
}
