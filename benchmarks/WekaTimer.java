import java.io.*;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.*;
import java.util.zip.GZIPInputStream;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.bayes.BayesNet;
import weka.classifiers.rules.JRip;
import weka.classifiers.rules.PART;
import weka.classifiers.trees.J48;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;

/** Times Weka's classifiers on dense rows. It needs Java 17 to 19, since it stops a fit with Thread.stop.
 *
 *  usage: WekaTimer FILE.arff.gz
 *  The first line of input has a digit for each row, which is 1 for a test row. Each later line is
 *  "WARM_UP LIMIT CLASS [OPTION...]", in CPU seconds, and is answered by "SECONDS ACCURACY SIZE", "cut" or "failed ...".
 */
public class WekaTimer {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** One fit, in a thread of its own. */
    static class Fit extends Thread {
        final Classifier classifier;
        final Instances data;
        double seconds;
        Throwable failure;

        Fit(Classifier classifier, Instances data) {
            this.classifier = classifier;
            this.data = data;
        }

        public void run() {
            try {
                long before = THREADS.getCurrentThreadCpuTime();
                classifier.buildClassifier(data);
                seconds = (THREADS.getCurrentThreadCpuTime() - before) / 1e9;
            } catch (Throwable thrown) {
                failure = thrown;
            }
        }

        @SuppressWarnings({"deprecation", "removal"})
        boolean endsWithin(double limit) throws InterruptedException {
            boolean isCut = false;
            for (start(); isAlive(); join(20)) {
                if (THREADS.getThreadCpuTime(getId()) / 1e9 > limit) {
                    isCut = true;
                    stop();
                }
            }
            return !isCut;
        }
    }

    public static void main(String[] args) throws Exception {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        Reader text = new InputStreamReader(new GZIPInputStream(new FileInputStream(args[0])), "UTF-8");
        Instances data = new Instances(new BufferedReader(text));
        data.setClassIndex(data.numAttributes() - 1);
        data.deleteWithMissingClass();
        String isTest = requests.readLine();
        if (isTest.length() != data.size()) {
            throw new IllegalArgumentException("Weka reads " + data.size() + " rows, not " + isTest.length());
        }
        Instances training = new Instances(data, 0), test = new Instances(data, 0);
        for (int row = 0; row < data.size(); row++) {
            (isTest.charAt(row) == '1' ? test : training).add(new DenseInstance(data.get(row)));
        }
        for (String line; (line = requests.readLine()) != null; ) {
            answers.println(answer(line.split(" "), training, test));
        }
    }

    /** The fastest of the fits that fill the warm-up. A longer fit runs once: the JIT has done its work early in it. */
    static String answer(String[] words, Instances training, Instances test) throws Exception {
        double left = Double.parseDouble(words[0]), limit = Double.parseDouble(words[1]);
        Fit fastest = null;
        do {
            String[] options = Arrays.copyOfRange(words, 3, words.length);
            Fit fit = new Fit(AbstractClassifier.forName(words[2], options), training);
            if (!fit.endsWithin(limit)) {
                break;
            }
            if (fit.failure != null) {
                return "failed " + fit.failure.toString().replace('\n', ' ');
            }
            fastest = fastest == null || fit.seconds < fastest.seconds ? fit : fastest;
            left -= fit.seconds;
        } while (left > 0);
        if (fastest == null) {
            return "cut";
        }
        double right = 0;
        for (Instance row : test) {
            right += fastest.classifier.classifyInstance(row) == row.classValue() ? 1 : 0;
        }
        return fastest.seconds + " " + right / test.size() + " " + size(fastest.classifier, test.classIndex());
    }

    /** A tree's leaves, the conditions of rules, or a network's arcs between attributes. */
    static double size(Classifier classifier, int classIndex) {
        if (classifier instanceof J48 tree) {
            return tree.measureNumLeaves();
        }
        if (classifier instanceof JRip ripper) {
            return ripper.getRuleset().stream().mapToDouble(rule -> rule.size()).sum();
        }
        if (classifier instanceof PART) {
            // It tells its conditions only as text, one to a line.
            return classifier.toString().lines().filter(line -> line.matches(".* (<=|>|=) .*")).count();
        }
        BayesNet network = (BayesNet) classifier;
        int arcs = 0;
        for (int node = 0; node < network.getNrOfNodes(); node++) {
            for (int parent = 0; parent < network.getNrOfParents(node); parent++) {
                arcs += node != classIndex && network.getParent(node, parent) != classIndex ? 1 : 0;
            }
        }
        return arcs;
    }
}
