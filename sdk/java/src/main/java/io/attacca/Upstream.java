package io.attacca;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;

/** A job or workflow whose run of the same partition must complete before a {@link Job} begins. */
public final class Upstream {
    private final ObjectNode description;

    /** Takes the name of the job or workflow. */
    public Upstream(String name) {
        description = Json.object().put("name", name);
    }

    /** Waits for another day's partition: -1 is the day before. */
    public Upstream offsetDays(int days) {
        description.put("offsetDays", days);
        return this;
    }

    /** Starts that partition's run if it has none. */
    public Upstream startIfMissing() {
        description.put("startIfMissing", true);
        return this;
    }

    /** Fails the run if it has waited for so long. */
    public Upstream timeout(Duration timeout) {
        description.put("timeoutSeconds", Job.seconds(timeout));
        return this;
    }

    /** Names the namespace that shares it. */
    public Upstream namespace(String namespace) {
        description.put("namespace", namespace);
        return this;
    }

    ObjectNode description() {
        return description.deepCopy();
    }
}
