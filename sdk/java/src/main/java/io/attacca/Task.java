package io.attacca;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method that does the tasks of a type. It may take the task's whole input, as any type that Jackson reads, and a {@link TaskContext}.
 * What it returns is the task's output, as {"result": value} if that is not a JSON object.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Task {
    /** Names the task type, which is by default the method's name. */
    String value() default "";

    /** Sets how often the method is tried. Without it that is 4, or what the server's definition says. */
    int attempts() default 0;

    /** Sets how long a task outlives its worker. Without it that is 30, or what the server's definition says. */
    int leaseSeconds() default 0;
}
