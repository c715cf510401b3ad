package io.attacca;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;

/**
 * An open HUMAN task.
 *
 * @param title may be null
 * @param assignees who may answer; without any, every worker may
 * @param form a JSON Schema of the answer, or null
 * @param input what else the task was given
 * @param since when it began to wait, in epoch milliseconds
 */
public record Approval(String taskId, @JsonAlias("workflowId") String runId, @JsonAlias("workflowName") String workflow, String ref,
        String title, List<String> assignees, Map<String, Object> form, JsonNode input, long since) {
    /** Takes null for no assignees. */
    public Approval {
        assignees = assignees == null ? List.of() : List.copyOf(assignees);
    }
}
