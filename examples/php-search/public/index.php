<?php

declare(strict_types=1);

use SameBits\{Tensor, ValueException};

require __DIR__ . '/../embed.php';

function h(string $text): string
{
    return htmlspecialchars($text, ENT_QUOTES | ENT_SUBSTITUTE);
}

$question = is_string($_GET['q'] ?? null) ? trim($_GET['q']) : '';
$results = [];
$problem = null;
$start = hrtime(true);
try {
    if ($question !== '') {
        $answers = file(__DIR__ . '/../answers.txt', FILE_IGNORE_NEW_LINES);
        $index = Tensor::load(getenv('SEARCH_INDEX'));
        $embedding = embed(getenv('SEARCH_MODEL'), $question);
        [$scores, $rows] = $embedding->linear($index)->select(0, 0)->topk(5);
        foreach (array_combine($rows->toArray(), $scores->toArray()) as $row => $score) {
            $results[] = [$answers[$row], $score, $index->select(0, $row)->digest()];
        }
    }
} catch (ValueException $error) {
    http_response_code(400);
    $problem = $error->getMessage();
}
$milliseconds = (hrtime(true) - $start) / 1e6;

?>
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Help centre search</title>
<style>
  :root { color-scheme: light dark; font: 17px/1.45 system-ui, sans-serif; }
  body { max-width: 44rem; margin: 2.5rem auto; padding: 0 1rem; }
  form { display: flex; gap: .5rem; }
  input, button { font: inherit; padding: .5rem .8rem; }
  input { flex: 1; min-width: 0; }
  ol { list-style: none; padding: 0; }
  li { border-top: 1px solid #8885; padding: .8rem 0; }
  small { display: block; opacity: .75; }
  code { font-size: .85em; overflow-wrap: anywhere; }
</style>
<h1>Help centre search</h1>
<p>MiniLM finds answers by meaning, inside this PHP worker. Each digest is the SHA-256 of a sentence's
  embedding, and is the same on every machine.</p>
<form>
  <input name="q" value="<?= h($question) ?>" placeholder="I can't log in" aria-label="Question" autofocus>
  <button>Search</button>
</form>
<?php if ($problem !== null) : ?>
  <p role="alert">That can't be searched for: <?= h($problem) ?></p>
<?php elseif ($results) : ?>
  <p><small>Found in <?= number_format($milliseconds, 1) ?> ms. Your question's digest:</small>
    <small><code><?= $embedding->digest() ?></code></small></p>
  <ol>
    <?php foreach ($results as [$answer, $score, $digest]) : ?>
      <li><?= h($answer) ?>
        <small><?= number_format($score, 3) ?> · <code><?= $digest ?></code></small></li>
    <?php endforeach ?>
  </ol>
<?php endif ?>
</html>
