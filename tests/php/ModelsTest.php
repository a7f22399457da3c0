<?php

declare(strict_types=1);

namespace SameBits\Tests;

use SameBits\{FileException, FormatException, LanguageModel, OnnxModel, Tensor, Tokenizer};
use SameBits\{TypeException, ValueException};

use function SameBits\{info, setThreads};

require_once __DIR__ . '/pages/support.php';

final class ModelsTest extends TestCase
{
    private const STATE = ['state' => [[1, 0.1, -2]]];

    private static function copy(string $name): string
    {
        $folder = Fixtures::scratch();
        Fixtures::run(['cp', '-r', Fixtures::folder() . "/$name", $folder]);
        return "$folder/$name";
    }

    public function testALanguageModelGivesPythonsResults(): void
    {
        $expected = Fixtures::expected('tiny');
        $model = LanguageModel::load($expected['folder']);
        $reply = $model->generate(Fixtures::expected('prompt'), 8, seed: 7);
        $this->assertSame(
            [$expected['text'], $expected['hash'], $expected['tokens'], $expected['logprobs']],
            [$reply->text, $reply->outputHash, $reply->tokens, $reply->logprobs],
        );
        $this->assertSame(hash('sha256', $reply->text), $reply->outputHash);
        $ids = $model->tokenizer()->encode(Fixtures::expected('sentence'));
        $this->assertSame($expected['ids'], $ids);
        $this->assertSame(Fixtures::expected('sentence'), Tokenizer::load($expected['folder'])->decode($ids));
        $this->assertSame($expected['logits'], $model->logits($ids)->digest());
        $this->assertSame($expected['score'], $model->score($ids)->digest());
    }

    public function testStreamsAndBatchesGiveTheSameText(): void
    {
        $model = LanguageModel::load(Fixtures::folder() . '/tiny');
        $alone = $model->generate('One', 20);
        $stream = $model->stream('One', 20);
        $this->assertSame($alone->continuation, implode(iterator_to_array($stream)));
        $this->assertSame($alone->receipt, $stream->result()->receipt);
        $this->assertSame($alone->outputHash, $stream->result()->outputHash);
        $begun = $model->stream('One', 20);
        $this->assertStringStartsWith($begun->current(), $alone->continuation);
        $this->assertSame($alone->text, $begun->result()->text);
        $this->assertEquals([$model->generate('Two', 20), $alone], $model->generateAll(['Two', 'One'], 20));
        $this->assertSame([], $model->generateAll([]));
        $stopped = $model->generate('One', 20, stop: [mb_substr($alone->continuation, 0, 2)]);
        $this->assertSame(['One', 'stop'], [$stopped->text, $stopped->finishReason]);
    }

    public function testReceipts(): void
    {
        $model = LanguageModel::load(Fixtures::folder() . '/tiny');
        $policy = OnnxModel::load(Fixtures::folder() . '/policy/policy.onnx');
        $text = $model->generate('One', 5, seed: 1234567)->receipt;
        $run = $policy->receipt(self::STATE);
        $this->assertTrue($model->verify($text)->ok);
        $this->assertTrue($policy->verify($run, self::STATE)->ok);
        $forged = $model->verify(str_replace('1234567', '7654321', $text));
        $this->assertSame([false, 'token'], [$forged->ok, $forged->difference]);
        $this->assertSame('input', $policy->verify($run, ['state' => [[1, 0.1, 2]]])->difference);
        $this->assertRefused(ValueException::class, 'state', fn () => $policy->verify($run, []));
        $this->assertRefused(ValueException::class, 'kind', fn () => $model->verify($run));
        $this->assertRefused(FormatException::class, 'line 1', fn () => $model->verify('{'));
        file_put_contents($path = Fixtures::scratch() . '/receipt.json', $text);
        $this->assertNotEmpty(Fixtures::run([Fixtures::ROOT . '/build/samebits', 'verify', $path]));
    }

    public function testAnOnnxModel(): void
    {
        $model = OnnxModel::load(Fixtures::folder() . '/policy/policy.onnx');
        $this->assertSame(['state' => ['dtype' => 'float32', 'shape' => ['batch', 3]]], $model->inputs());
        $this->assertSame(['y', 0], array_keys($model->outputs()));
        $this->assertSame(Fixtures::expected('policy'), $model->run(self::STATE)['y']->digest());
        $some = $model->run(['state' => Tensor::fromArray(self::STATE['state'])], ['0']);
        $this->assertSame([[0], Fixtures::expected('policy')], [array_keys($some), $some[0]->tanh()->digest()]);
        $digests = fn (?array $names) => array_map(fn ($x) => $x->digest(), $model->run(self::STATE, $names));
        $this->assertSame(['y', 0], array_keys($digests(null)));
        $this->assertSame(array_reverse($digests(null), true), $digests(['0', ...array_fill(0, 40, 'y'), '0']));
        $this->assertSame([], $digests([]));
        $this->assertRefused(TypeException::class, 'outputs[1]', fn () => $digests(['y', 0]));
        $this->assertRefused(ValueException::class, 'state', fn () => $model->run([[[1, 2, 3]]]));
        $this->assertRefused(ValueException::class, 'batch', fn () => $model->run(['state' => [[1, 2]]]));
        $this->assertRefused(ValueException::class, 'NUL', fn () => $model->run(["state\0" => [[1, 2, 3]]]));
        $this->assertRefused(ValueException::class, 'z', fn () => $model->run(self::STATE, ['z']));
        $this->assertRefused(TypeException::class, 'state[0][1]', fn () => $model->run(['state' => [[1, 'x', 3]]]));
    }

    public function testAClassifierNamesItsColumns(): void
    {
        $this->assertSame([3, 7], OnnxModel::load(Fixtures::folder() . '/classifier.onnx')->outputs()['p']['labels']);
    }

    public function testBadPromptsAndFiles(): void
    {
        $model = LanguageModel::load($folder = self::copy('tiny'));
        $this->assertRefused(ValueException::class, 'UTF-8', fn () => $model->generate("\xff"));
        $this->assertRefused(ValueException::class, 'context', fn () => $model->generate(str_repeat('a b ', 9000)));
        $this->assertRefused(ValueException::class, 'temperature', fn () => $model->stream('a', temperature: NAN));
        $this->assertRefused(TypeException::class, 'prompts[1]', fn () => $model->generateAll(['a', 1]));
        $this->assertRefused(ValueException::class, '-1', fn () => $model->logits([-1]));
        $this->assertRefused(ValueException::class, 'pairs', fn () => $model->tokenizer()->encodeBatch(['a'], []));
        $this->assertRefused(FileException::class, 'absent', fn () => LanguageModel::load("$folder/absent"));
        $this->assertRefused(FileException::class, 'a/b/c', fn () => LanguageModel::load('a/b/c'));
        $this->assertRefused(FileException::class, 'hf download', fn () => LanguageModel::load('nobody/nothing'));
        $this->assertRefused(FormatException::class, 'config.json', fn () => OnnxModel::load("$folder/config.json"));
        file_put_contents("$folder/model.safetensors", 'damaged');
        $this->assertRefused(FormatException::class, 'model.safetensors', fn () => LanguageModel::load($folder));
        $reply = $model->generate(Fixtures::expected('prompt'), 8, seed: 7);
        $this->assertSame(Fixtures::expected('tiny')['hash'], $reply->outputHash);
    }

    public function testTheCacheIsBoundedAndNoticesAChange(): void
    {
        $folders = array_map(fn () => self::copy('policy'), range(0, 5));
        $first = OnnxModel::load("$folders[0]/policy.onnx");
        foreach ([1, 2, 3, 1, 4, 5] as $index) {
            OnnxModel::load("$folders[$index]/policy.onnx");
        }
        $kept = array_map(fn ($index) => "$folders[$index]/policy.onnx", [5, 4, 1, 3]);
        $this->assertSame($kept, array_column(info()['models'], 'name'));
        $this->assertSame(Fixtures::expected('policy'), $first->run(self::STATE)['y']->digest());

        $weights = "$folders[5]/weights";
        $time = filemtime($weights);
        file_put_contents($weights, str_repeat("\0", filesize($weights)));
        touch($weights, $time);
        $this->assertSame(0.0, OnnxModel::load($kept[0])->run(self::STATE)['y']->abs()->max()->item());
    }

    public function testOtherPathsFindAPreloadedModel(): void
    {
        $folder = Fixtures::folder();
        symlink($folder, $link = Fixtures::scratch() . '/current');
        $php = Fixtures::php(['samebits.preload' => "$folder/tiny, $folder/policy/policy.onnx"]);
        $code = "SameBits\\LanguageModel::load('$link/tiny/');"
            . "SameBits\\OnnxModel::load('$folder/tiny/../policy/policy.onnx');"
            . "echo json_encode(array_column(SameBits\\info()['models'], 'preloaded'));";
        $this->assertSame('[true,true]', Fixtures::run([...$php, '-r', $code]));
    }

    public function testPathsObeyOpenBasedir(): void
    {
        $outside = Fixtures::folder();
        $inside = dirname(self::copy('tiny'));
        Fixtures::run(['cp', '-rs', "$outside/tiny", "$inside/linked"]);
        symlink("$outside/policy", "$inside/door");
        symlink("$outside/unborn.npy", "$inside/dangling.npy");
        Fixtures::run(['cp', '-r', "$outside/tiny", "$inside/sharded"]);
        unlink("$inside/sharded/model.safetensors");
        symlink("$outside/tiny/model.safetensors", "$inside/sharded/shard");
        file_put_contents("$inside/sharded/model.safetensors.index.json", '{"weight_map": {"w": "shard"}}');
        $calls = [
            "Tensor::fromArray([1])->save('$inside/tiny/../new.npy')",
            "LanguageModel::load('$inside/tiny')",
            "LanguageModel::load('$outside/tiny')",
            "LanguageModel::load('$outside/absent')",
            "LanguageModel::load('$inside/linked')",
            "LanguageModel::load('$inside/sharded')",
            "Tensor::fromArray([1])->save('$inside/dangling.npy')",
            "Tokenizer::load('$inside/linked')",
            "OnnxModel::load('$outside/policy/policy.onnx')",
            "OnnxModel::load('$inside/door/policy.onnx')",
            "Tensor::load('$inside/door/../a.npy')",
            "Tensor::fromArray([1])->save('$inside/door/../new.npy')",
            "Tensor::fromArray([1])->save('$inside/door/new.npy')",
        ];
        $code = array_map(fn ($call) => "try { SameBits\\$call; echo 'allowed '; }"
            . 'catch (SameBits\FileException $e) {'
            . "echo str_ends_with(\$e->getMessage(), 'open_basedir') ? 'refused ' : \$e; }", $calls);
        $php = Fixtures::php(['samebits.preload' => "$outside/policy/policy.onnx"]);
        $count = "echo count(SameBits\\info()['models']);";
        $output = Fixtures::run([...$php, '-r', "ini_set('open_basedir', '$inside/');" . implode($code) . $count]);
        $this->assertSame('allowed allowed ' . str_repeat('refused ', 11) . '1', $output);
    }

    public function testItWorksAfterAFork(): void
    {
        $folder = Fixtures::folder();
        $work = fn () => Tensor::normal([300, 300], 1)->matmul(Tensor::normal([300, 300], 2))->digest()
            . \reply("$folder/tiny");
        setThreads(3);
        $expected = $work();
        $path = Fixtures::scratch() . '/child';
        if (($child = pcntl_fork()) === 0) {
            file_put_contents($path, $work());
            pcntl_exec('/bin/true');
        }
        pcntl_waitpid($child, $status);
        $this->assertSame([0, $expected, $expected], [$status, file_get_contents($path), $work()]);
        setThreads(1);
    }

    public function testValgrindFindsNothing(): void
    {
        $folder = Fixtures::folder();
        $valgrind = ['valgrind', '-q', '--error-exitcode=9', '--leak-check=full', '--errors-for-leak-kinds=definite'];
        $php = Fixtures::php(['samebits.preload' => "$folder/tiny"]);
        $tour = [...$php, __DIR__ . '/pages/tour.php', $folder];
        $output = Fixtures::run(['env', 'USE_ZEND_ALLOC=0', ...$valgrind, ...$tour]);
        $this->assertSame(Fixtures::expected('policy'), $output);
    }
}
