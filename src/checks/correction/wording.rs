//! The words of each [`Sign`], in the notation of [`phrases`](super::phrases).

use super::Sign;

pub const IN_PROMPTS: &[(Sign, &[&str])] = &[
    (Sign::Blame, BLAME),
    (Sign::Malfunction, MALFUNCTION),
    (Sign::Objection, OBJECTION),
    (Sign::Doubt, DOUBT),
    (Sign::Still, &["still", "again $", "anymore/either $", "no longer"]),
    (Sign::Symptom, SYMPTOM),
    (Sign::Assent, ASSENT),
];

pub const IN_REPLIES: &[(Sign, &[&str])] = &[(Sign::Concession, CONCESSION), (Sign::Diagnosis, DIAGNOSIS)];

const BLAME: &[&str] = &[
    // The work is wrong.
    "^ wrong/incorrect/wtf/wth/ffs/nonsense",
    "^ not quite/there/working/good/true/really/exactly",
    "^ not like/that/this/what/as/in",
    "^ not * , but",
    "thats/its/theyre still/just/all/totally/completely/also? wrong/incorrect/worse/backwards/false/nonsense",
    "that/this/it/these/those * is/was/are/looks/seems still/just/all/totally/completely? wrong/incorrect/worse/backwards",
    "thats/its/is/was/are not quite/fully/really/entirely? right/correct/true/accurate/acceptable",
    "isnt/wasnt/arent quite/fully/really? right/correct/true/accurate",
    "not/isnt/wasnt what/how i/we",
    "made/makes it/things worse",
    // The person has said it before.
    "i/ive/we already/just/explicitly/specifically/clearly? told/asked you",
    "i already/just/explicitly/specifically/clearly? said/asked/wanted to/not/no/dont/never/use/for/only",
    "i also? meant",
    "^ i mean",
    "what/when i mean/said/say",
    "my point/question is/was",
    "i/nobody/who didnt/never ask/asked/say/said/tell/told/want/approve",
    "i did not ask/say/tell/want/approve",
    "who/nobody asked/told you",
    "as/like i said/asked/mentioned",
    "didnt/havent i/we say/agree/tell/decide/told",
    "how many times do/have/must i",
    "for the last/second/third time $",
    // The agent is at fault.
    "you/youve/u have/just/still/also/completely/accidentally? forgot/forgotten/missed/broke/broken/ignored/skipped",
    "you/youve/u have/just/still/also/completely? misunderstood/misread/messed/screwed/hallucinated/overwrote/lied/invented",
    "you/u still/also? didnt/havent/never/keep/werent",
    "you/u did/have not",
    "you shouldnt/should not? have",
    "you were/are not? supposed",
    "youre not? supposed",
    "you/youre/youve * the wrong",
    "youre wrong/mistaken/overcomplicating/overthinking/overengineering/ignoring/hallucinating/guessing/missing/confusing/not/still",
    "you are wrong/mistaken/overcomplicating/overthinking/overengineering/ignoring/hallucinating/guessing/missing/confusing/not/still",
    "made/make/making it/that/this/things up $",
    "why did/didnt/would/are/arent/have/havent/do/dont you/u",
    "what are/have/did you doing/done $",
    "your * is/was/are wrong/incorrect/broken",
    "your * broke/breaks",
    // It has to be taken back.
    "^ stop doing/using/adding/making/changing/trying/creating/writing/running/asking/guessing/editing/putting/touching",
    "^ stop $",
    "^ dont/never ever? do that/this",
    "^ do not ever? do that/this",
    "revert/undo/rollback that/this/it/those/these/your/what/everything",
    "revert/undo the last? change/changes/edit/edits",
    "put/change/roll/bring/switch it/that/them/this back",
    "remove/delete * again $",
    "no/nope , dont/never/stop/wait/not",
    "^ use * , not",
];

const MALFUNCTION: &[&str] = &[
    "doesnt/didnt/dont/wont/isnt/not even/seem/really? to? work/working/compile/compiling/build/start/load/help",
    "doesnt/didnt/not fix/fixed/solve/solved it/anything/that/the",
    "still not/no/nothing/wrong/broken/fail/fails/failing/failed/red/crashes/crashing/happening/happens/hangs/there/missing",
    "still doesnt/isnt/dont/cant/wont/get/getting/see/seeing/shows/showing/says/throws",
    "still the? same",
    "same error/problem/issue/failure/result $",
    "test/tests/build/lint/linter/ci/pipeline/typecheck/check/checks/job/_ is/are/has/have? now/still? failing/failed/fails/fail/broken/broke/red",
    "it/that/this/its/thats is? now/just? fails/failed/crashes/crashed/broke/broken/hangs/throws/errors",
    "now * fails/failing/crashes/broken/breaks/throws/hangs",
    "nothing happens/happened/changed/shows/works",
    "get/got/getting/throws/throwing/gives/seeing * error/errors/exception",
    "stopped working",
];

const OBJECTION: &[&str] = &[
    "shouldnt/isnt/arent/wasnt/didnt/doesnt it/that/this/we/they/there/the/these/those/you",
    "^ shouldnt",
    "^ why is/are/was/were/did/does/isnt/arent/doesnt/didnt/cant/couldnt",
    "i thought",
    "i would? have? expected",
    "i dont like/agree/want/see",
    "i do not like/agree/want/see",
    "i didnt/cant/cannot see/find",
    "i disagree/doubt/hate",
    "not convinced/happy",
    "too/overly much/many/long/complex/complicated/verbose/big/slow/broad/clever/vague",
    "overkill/overengineered/overcomplicated/ugly/yuck/hacky/messy/unnecessary/useless/pointless/terrible/awful/worse/antipattern/sloppy",
    "makes/make no sense",
    "doesnt * make sense",
    "looks/seems/feels/reads * off/odd/strange/weird/bad/wrong",
    "is/are/isnt/arent/not not? really/actually testing/checking/doing/needed/used/fixing/fixed",
    "are/you you/we? sure",
    "did/have you/we even/actually/really/miss/forget/break",
    "we forgot/missed/broke/lost/didnt",
    "supposed to",
    "on purpose",
    "its/is/are/thats still",
    "^ dont/never",
    "^ do not",
    "^ you/youve said/wrote/added/removed/deleted/changed/left/put/used/marked/only",
];

const DOUBT: &[&str] = &[
    "^ but/wait/hmm/hm/hmmm/ugh/erm/huh/argh",
    "it/that/this/they should/shouldnt",
    "should not? be/have",
    "instead",
    "rather than",
    "i dont think",
    "i think * not/isnt/wrong",
    "pretty sure",
    "already",
];

const SYMPTOM: &[&str] = &[
    "wrong/incorrect/missing/broken/duplicated/lost/gone/empty/blank/regression/mismatch",
    "failing/failed/fails/crash/crashes",
    "isnt/doesnt/arent/didnt/wasnt",
    "is/are/does/did/its/thats now? not",
    "now shows/showing/says/returns/prints/get/have/has/no",
    "is/are/its now",
];

const ASSENT: &[&str] =
    &["^ yes/yep/sure/great/perfect/thanks/thank/nice/good/cool/lgtm/awesome/lets", "my bad/mistake/fault"];

const CONCESSION: &[&str] = &[
    "youre absolutely/completely/totally/quite? right/correct",
    "you are/were absolutely/completely/totally/quite? right/correct",
    "good/great/nice/fair catch",
    "^ fair",
    "my mistake/bad/apologies/error/fault/oversight",
    "sorry/apologies/apologize/apologise/oops",
    "i was wrong/mistaken",
    "i misread/misunderstood/missed/forgot/overlooked/overcomplicated/incorrectly/mistakenly/wrongly/accidentally/broke/conflated",
    "i should/shouldnt not? have",
];

const DIAGNOSIS: &[&str] = &[
    "the real/actual/root? issue/problem/bug/cause/culprit/error/failure is/was",
    "root cause",
    "i see/found the/it * issue/problem/bug/cause",
    "^ found it/the",
    "thats a real? bug/regression",
    "let me investigate/debug/revert",
    "ill/im revert/reverting/undo/restore/restoring/correct/correcting",
    "^ reverted/reverting/restored",
];

/// How the output of a program that failed reads, in any of the common languages and tools.
pub const ERROR_MARKS: [&str; 16] = [
    "Traceback (most",
    "Error:",
    "error:",
    "ERROR",
    "error[",
    "error TS",
    "Exception",
    "panic:",
    "panicked at",
    "FAIL",
    "fatal:",
    "ERR!",
    "exit code",
    "exit status",
    "command not found",
    "Segmentation fault",
];

/// What opens a pasted review or a program's message, which blames nobody in the person's own voice.
pub const PASTE_MARKS: [&str; 4] = [" Severity", "\n## ", "\n### ", "</"];

/// "That is wrong", "I did not ask for that", "you forgot" and "it still fails", as [`Words`](super::phrases::Words)
/// spells them: German, Spanish, French, Portuguese, Russian, Chinese, Japanese and Korean.
pub const BLAME_IN_OTHER_LANGUAGES: [&str; 8] = [
    "das ist falsch|das stimmt nicht|du hast vergessen|funktioniert nicht|immer noch nicht|geht nicht|ich habe doch gesagt|warum hast du|ich meinte",
    "está mal|no es lo que|no te pedí|te dije que|te olvidaste|no funciona|sigue sin|sigue fallando|por qué has|me refería",
    "cest faux|pas ce que jai|je tai dit|tu as oublié|marche pas|fonctionne pas|toujours pas|pourquoi tu as|je voulais dire",
    "está errado|não foi isso|eu não pedi|você esqueceu|não funciona|não funcionou|deu erro|por que você",
    "неправильно|я же сказал|я же просил|я не просил|ты забыл|не работает|ты сломал|зачем ты|я имел в виду",
    "不对|你错了|你搞错|你忘了|我说的是|我的意思是|我没让你|还是不行|还是报错|不是这样|为什么你|你为什么",
    "違います|そうじゃなくて|そうではなく|間違って|直っていません|直ってない|動きません|まだエラー",
    "그게 아니라|틀렸|여전히 안|아직도 안|잘못됐",
];

/// "You are right" and "sorry" in the same languages.
pub const CONCESSION_IN_OTHER_LANGUAGES: [&str; 8] = [
    "du hast recht|sie haben recht|entschuldig",
    "tienes razón|tiene razón|disculpa",
    "tu as raison|vous avez raison|désolé",
    "tem razão|desculp",
    "вы правы|ты прав|извини",
    "你说得对|您说得对|抱歉",
    "おっしゃる通り|申し訳",
    "맞습니다|죄송",
];
