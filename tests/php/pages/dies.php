<?php

/* Dies in the middle of a stream, holding tensors and with a setting changed. */

declare(strict_types=1);

use SameBits\{LanguageModel, Tensor};

require __DIR__ . '/support.php';

$tiny = "{$_GET['fixtures']}/tiny";
if ($_GET['how'] === 'not') {
    $info = SameBits\info();
    exit(json_encode([$info['memoryUsed'], $info['threads'], count($info['models']), reply($tiny)]));
}
SameBits\setThreads(2);
$held = Tensor::normal([100], 0);
foreach (LanguageModel::load($tiny)->stream('One') as $piece) {
    switch ($_GET['how']) {
        case 'exit':
            exit('leaving');
        case 'error':
            trigger_error('fatal', E_USER_ERROR);
            break;
        case 'exception':
            $held->matmul([1]);
            break;
        case 'memory':
            ini_set('memory_limit', '8M');
            while (true) {
                $all[] = $held->sort();
            }
            break;
        case 'time':
            // One call of many minutes, which PHP alone could end only by ending the worker.
            $wide = $held->select(0, 0)->broadcastTo([4096, 1 << 20]);
            set_time_limit(1);
            $wide->matmul($wide->transpose());
    }
}
