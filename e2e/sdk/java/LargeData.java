import com.netflix.conductor.client.automator.TaskRunnerConfigurer;
import com.netflix.conductor.client.config.DefaultConductorClientConfiguration;
import com.netflix.conductor.client.http.TaskClient;
import com.netflix.conductor.client.http.WorkflowClient;
import com.netflix.conductor.client.worker.Worker;
import com.netflix.conductor.common.metadata.tasks.Task;
import com.netflix.conductor.common.metadata.tasks.TaskResult;
import com.netflix.conductor.common.metadata.workflow.StartWorkflowRequest;
import io.orkes.conductor.client.ApiClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.conductoross.conductor.client.FileClient;

/** Sends a large input, a large result and a file, as users of external payloads set the SDK up. large_data_test.go checks the outcome. */
public class LargeData {
    static class External extends DefaultConductorClientConfiguration {
        public boolean isEnforceThresholds() {
            return true;
        }

        public boolean isExternalPayloadStorageEnabled() {
            return true;
        }
    }

    record Export(FileClient files, Path folder) implements Worker {
        public String getTaskDefName() {
            return "export";
        }

        public TaskResult execute(Task task) {
            var result = new TaskResult(task);
            result.setStatus(TaskResult.Status.COMPLETED);
            try {
                Path source = Files.writeString(folder.resolve("rows.txt"), (String) task.getInputData().get("rows"));
                String handle = files.upload(task.getWorkflowInstanceId(), source);
                String rows = Files.readString(files.download(task.getWorkflowInstanceId(), handle, folder.resolve("again.txt")));
                return result.addOutputData("file", handle).addOutputData("rows", rows.substring(0, 4 << 20));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        var client = ApiClient.builder().basePath(args[0]).credentials(args[1], args[2]).build();
        var workflows = new WorkflowClient(client, new External());
        var start = new StartWorkflowRequest().withName("large").withInput(Map.of("rows", "0123456789abcdef".repeat(6 << 16)));
        String id = workflows.startWorkflow(start);
        System.out.println("started: " + id);
        new TaskRunnerConfigurer.Builder(new TaskClient(client, new External()), List.of(new Export(new FileClient(client), Path.of(args[3]))))
                .withThreadCount(1).build().init();
        Thread.currentThread().join();
    }
}
